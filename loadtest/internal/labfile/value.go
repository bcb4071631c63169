package labfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"headroom/services/labkit/liveconfig"
)

const maxItems = 50 // in any list

// A value is a node of the parser's tree, with the key and the line that an error names. A nil value is a
// key that was left out, and reads as zero.
//
// The library's decoder is not used, because it takes a key without a value for one that was left out,
// and reports one of several unknown keys at random.
type value struct {
	*document
	key  string
	line int
	node ast.Node
}

// The shapes of a value, in the words of an error.
const (
	scalar  = "a single value"
	list    = "a list"
	mapping = "a mapping of keys to values"
)

// fail does nothing for a key that was left out, since keys has reported it if it is required.
func (v *value) fail(format string, args ...any) {
	if v != nil && v.err == nil {
		v.err = fmt.Errorf("%s:%d: %s", v.file, v.line, fmt.Sprintf(format, args...))
	}
}

func (v *value) shape() string {
	if v == nil {
		return ""
	}
	switch v.node.(type) {
	case *ast.MappingNode:
		return mapping
	case *ast.SequenceNode:
		return list
	}
	return scalar
}

func (v *value) mustBe(shape string) bool {
	if v != nil && v.shape() != shape {
		v.fail("%s must be %s", v.key, shape)
	}
	return v.shape() == shape
}

// items are those of a list or a mapping, in the file's order.
func (v *value) items() (items []*value) {
	switch node := v.node.(type) {
	case *ast.MappingNode:
		for _, pair := range node.Values {
			key := pair.Key.GetToken()
			items = append(items, &value{v.document, strings.TrimSpace(key.Value), key.Position.Line, pair.Value})
		}
	case *ast.SequenceNode:
		for _, item := range node.Values {
			items = append(items, &value{v.document, v.key, item.GetToken().Position.Line, item})
		}
	}
	return items
}

// written is a single value as text, whatever type YAML gives it, so that 10 and "10" mean the same.
func (v *value) written() string { return strings.Join(strings.Fields(v.verbatim()), " ") }

// verbatim is written with its white space kept.
func (v *value) verbatim() string {
	node := v.node
	switch n := node.(type) {
	case *ast.MappingNode, *ast.SequenceNode, *ast.NullNode:
		return ""
	case *ast.LiteralNode:
		node = n.Value
	}
	return node.GetToken().Value
}

func (v *value) get(key string) *value {
	if v.shape() == mapping {
		for _, item := range v.items() {
			if item.key == key {
				return item
			}
		}
	}
	return nil
}

// keys checks a mapping against two space-separated lists of keys.
func (v *value) keys(required, optional string) {
	if !v.mustBe(mapping) {
		return
	}
	for _, item := range v.items() {
		if strings.ContainsAny(item.key, ":=@") { // a part of a value, which may be a secret and is not repeated
			item.fail("write each key as key: value, with a space after the colon, and quote a value that has a comma")
		}
		item.oneOf("key", item.key, strings.Fields(required+" "+optional))
	}
	for key := range strings.FieldsSeq(required) {
		if v.get(key) == nil {
			v.fail("%q is missing", key)
		}
	}
}

// oneOf returns the index of name among the valid ones, or fails and returns -1.
func (v *value) oneOf(what, name string, valid []string) int {
	i := slices.Index(valid, name)
	if i < 0 && v != nil && v.err == nil {
		v.fail("unknown %s %q; did you mean %q?", what, name, liveconfig.Nearest(name, valid))
	}
	return i
}

// list reads a list that must have at least fewest items.
func (v *value) list(fewest int) []*value { return v.listOf(fewest, maxItems) }

func (v *value) listOf(fewest, most int) []*value {
	if !v.mustBe(list) {
		return nil
	}
	items := v.items()
	if len(items) < fewest || len(items) > most {
		v.fail("%s must have %d to %d items, not %d", v.key, fewest, most, len(items))
	}
	return items
}

// oneOrMore reads a list, or a single value as a list of one.
func (v *value) oneOrMore() []*value {
	if v.shape() == scalar {
		return []*value{v}
	}
	return v.list(1)
}

func (v *value) text() string {
	if !v.mustBe(scalar) {
		return ""
	}
	if v.written() == "" {
		v.fail("%s needs a value", v.key)
	}
	return v.written()
}

func (v *value) choice(valid ...string) string {
	if v != nil {
		v.oneOf(v.key, v.text(), valid)
	}
	return v.text()
}

func (v *value) number(low, high float64) float64 {
	if v == nil {
		return 0
	}
	n, err := strconv.ParseFloat(v.text(), 64)
	if err != nil || !(low <= n && n <= high) {
		v.fail("%s must be a number from %g to %g, not %q", v.key, low, high, v.text())
		return 0
	}
	return n
}

func (v *value) whole(low, high int) int {
	n := v.number(float64(low), float64(high))
	if n != math.Trunc(n) {
		v.fail("%s must be a whole number, not %g", v.key, n)
	}
	return int(n)
}

func (v *value) duration(low, high time.Duration) time.Duration {
	if v == nil {
		return 0
	}
	d, err := time.ParseDuration(v.text())
	if err != nil {
		v.fail("%s must be a duration with a unit, such as 200ms or 5s, not %q", v.key, v.text())
	} else if d < low || d > high {
		v.fail("%s must be from %s to %s, not %s", v.key, low, high, v.text())
	}
	return d
}
