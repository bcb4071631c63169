package yamlfile

import (
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// maxExpanded bounds a file with its aliases written out. Ten lines of aliases can stand for gigabytes.
const maxExpanded = 1 << 20

// spend counts a key or a value towards maxExpanded, and reports whether reading may go on.
func (v *Value) spend(bytes int) bool {
	const punctuation = 4
	if v.expanded += bytes + punctuation; v.expanded > maxExpanded {
		v.Fail("with its aliases written out, the file is larger than the limit of %d MiB", maxExpanded>>20)
	}
	return v.err == nil
}

// resolve returns a tree with no anchor, alias or merge key. An alias shares its anchor's node.
// No message repeats a name, which may be a password that lacks its quotes.
func (d *document) resolve(node ast.Node, anchors map[string]ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.AnchorNode:
		value := d.resolve(n.Value, anchors)
		if value.Type() == ast.NullType {
			d.atNode(n).Fail("this anchor has no value; quote text that starts with &")
		}
		// An anchor is known only from its end, so that nothing can contain itself.
		anchors[n.Name.GetToken().Value] = value
		return value
	case *ast.AliasNode:
		if value, ok := anchors[n.Value.GetToken().Value]; ok {
			return value
		}
		d.atNode(n).Fail("this alias has no anchor of its name that ends above it; quote text that starts with *")
	case *ast.SequenceNode:
		for i, item := range n.Values {
			n.Values[i] = d.resolve(item, anchors)
		}
	case *ast.MappingNode:
		for _, pair := range n.Values {
			if kind := pair.Key.Type(); kind == ast.AnchorType || kind == ast.AliasType {
				d.atNode(pair.Key).Fail("a key cannot have an anchor or be an alias; put the anchor on the line above, or quote the key")
			}
			pair.Value = d.resolve(pair.Value, anchors)
		}
		n.Values = d.merge(n.Values)
	}
	return node
}

// merge replaces << with the pairs that it names. A mapping's own key wins, and then the first that is merged.
func (d *document) merge(pairs []*ast.MappingValueNode) (merged []*ast.MappingValueNode) {
	taken := map[string]bool{}
	for _, pair := range pairs {
		taken[keyOf(pair)] = true
	}
	for _, pair := range pairs {
		if pair.Key.Type() != ast.MergeKeyType {
			merged = append(merged, pair)
			continue
		}
		sources, at := []ast.Node{pair.Value}, d.atNode(pair.Key)
		if list, ok := pair.Value.(*ast.SequenceNode); ok {
			sources = list.Values
		}
		for _, source := range sources {
			mapping, ok := source.(*ast.MappingNode)
			if !ok {
				at.Fail("<< needs a mapping or a list of mappings, as in <<: *defaults")
				return merged
			}
			for _, inherited := range mapping.Values {
				if key := keyOf(inherited); !at.spend(0) {
					return merged
				} else if !taken[key] {
					merged, taken[key] = append(merged, inherited), true
				}
			}
		}
	}
	return merged
}

func keyOf(pair *ast.MappingValueNode) string { return strings.TrimSpace(pair.Key.GetToken().Value) }

// Without returns a mapping without the keys that have a prefix, such as those that only hold anchors.
func (v *Value) Without(prefix string) *Value {
	all, ok := v.node.(*ast.MappingNode)
	if !ok {
		return v
	}
	rest := *all
	rest.Values = nil
	for _, pair := range all.Values {
		if !strings.HasPrefix(keyOf(pair), prefix) {
			rest.Values = append(rest.Values, pair)
		}
	}
	return &Value{v.document, v.Key, v.line, &rest}
}
