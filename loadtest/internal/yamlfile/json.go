package yamlfile

import (
	"encoding/json"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// JSON writes a value as JSON, with each key and text passed through expand.
// It keeps the order of keys and the digits of numbers, which a decoder would not.
func (v *Value) JSON(expand func(at *Value, text string) string) string {
	var items []string
	for _, item := range v.Items() {
		if v.Shape() == Mapping {
			items = append(items, quoted(expand(item, item.Key))+":"+item.JSON(expand))
		} else {
			items = append(items, item.JSON(expand))
		}
	}
	switch v.node.(type) {
	case *ast.MappingNode:
		return "{" + strings.Join(items, ",") + "}"
	case *ast.SequenceNode:
		return "[" + strings.Join(items, ",") + "]"
	case *ast.NullNode:
		if v.node.GetToken().Type == token.ImplicitNullType {
			v.Fail(`a key in this body has no value; write null, or put the whole body in 'single quotes'`)
		}
		return "null"
	case *ast.StringNode, *ast.LiteralNode:
		if kind := v.node.GetToken().Type; kind != token.StringType || !json.Valid([]byte(v.Verbatim())) { // YAML takes 1e3 for text
			return quoted(expand(v, v.Verbatim()))
		}
	}
	if !json.Valid([]byte(v.Verbatim())) {
		v.Fail("%s is not a number, true or false as JSON writes them; if it is text, quote it", v.Key)
	}
	return v.Verbatim()
}

func quoted(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string into memory: cannot fail
	return strings.TrimSpace(out.String())
}
