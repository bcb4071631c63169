package yamlfile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"headroom/services/platform/envconfig"
)

const maxItems = 50 // in any list

// A Value is a node of the parser's tree, with the key and the line that an error names. A nil Value is a
// key that was left out, and reads as zero.
//
// The library's decoder is not used, because it takes a key without a value for one that was left out,
// and reports one of several unknown keys at random.
type Value struct {
	*document
	Key  string
	line int
	node ast.Node
}

// The shapes of a value, in the words of an error.
const (
	Scalar  = "a single value"
	List    = "a list"
	Mapping = "a mapping of keys to values"
)

// Fail does nothing for a key that was left out, since Keys has reported it if it is required.
func (v *Value) Fail(format string, args ...any) {
	if v != nil && v.err == nil {
		v.err = fmt.Errorf("%s:%d: %s", v.file, v.line, fmt.Sprintf(format, args...))
	}
}

// Shape is empty for a key that was left out.
func (v *Value) Shape() string {
	if v == nil {
		return ""
	}
	switch v.node.(type) {
	case *ast.MappingNode:
		return Mapping
	case *ast.SequenceNode:
		return List
	}
	return Scalar
}

// MustBe fails for a value of another shape, and reports whether there is one of this shape.
func (v *Value) MustBe(shape string) bool {
	if v != nil && v.Shape() != shape {
		v.Fail("%s must be %s", v.Key, shape)
	}
	return v.Shape() == shape
}

// Items are those of a list or a mapping, in the file's order.
func (v *Value) Items() (items []*Value) {
	if v == nil {
		return nil
	}
	switch node := v.node.(type) {
	case *ast.MappingNode:
		for _, pair := range node.Values {
			items = append(items, &Value{v.document, keyOf(pair), pair.Key.GetToken().Position.Line, pair.Value})
		}
	case *ast.SequenceNode:
		for _, item := range node.Values {
			items = append(items, &Value{v.document, v.Key, item.GetToken().Position.Line, item})
		}
	}
	return items
}

// Written is a single value as text, whatever type YAML gives it, so that 10 and "10" mean the same.
func (v *Value) Written() string { return strings.Join(strings.Fields(v.Verbatim()), " ") }

// Verbatim is Written with its white space kept.
func (v *Value) Verbatim() string {
	node := v.node
	switch n := node.(type) {
	case *ast.MappingNode, *ast.SequenceNode, *ast.NullNode:
		return ""
	case *ast.LiteralNode:
		node = n.Value
	}
	return node.GetToken().Value
}

// Get returns the value of a key in a mapping.
func (v *Value) Get(key string) *Value {
	if v.Shape() == Mapping {
		for _, item := range v.Items() {
			if item.Key == key {
				return item
			}
		}
	}
	return nil
}

// Keys checks a mapping against two space-separated lists of keys.
func (v *Value) Keys(required, optional string) {
	if !v.MustBe(Mapping) {
		return
	}
	for _, item := range v.Items() {
		if strings.ContainsAny(item.Key, ":=@") { // a part of a value, which may be a secret and is not repeated
			item.Fail("write each key as key: value, with a space after the colon, and quote a value that has a comma")
		}
		item.OneOf("key", item.Key, strings.Fields(required+" "+optional))
	}
	for key := range strings.FieldsSeq(required) {
		if v.Get(key) == nil {
			v.Fail("%q is missing", key)
		}
	}
}

// OneOf returns the index of name among the valid ones, or fails and returns -1.
func (v *Value) OneOf(what, name string, valid []string) int {
	i := slices.Index(valid, name)
	if i < 0 && v != nil && v.err == nil {
		v.Fail("unknown %s %q; did you mean %q?", what, name, envconfig.Nearest(name, valid))
	}
	return i
}

// List reads a list that must have at least fewest items.
func (v *Value) List(fewest int) []*Value { return v.ListOf(fewest, maxItems) }

// ListOf reads a list of a bounded length.
func (v *Value) ListOf(fewest, most int) []*Value {
	if !v.MustBe(List) {
		return nil
	}
	items := v.Items()
	if len(items) < fewest || len(items) > most {
		v.Fail("%s must have %d to %d items, not %d", v.Key, fewest, most, len(items))
	}
	return items
}

// MappingOf reads a mapping whose keys are the user's own, and of a bounded number.
func (v *Value) MappingOf(most int) []*Value {
	if !v.MustBe(Mapping) {
		return nil
	}
	items := v.Items()
	if len(items) > most {
		v.Fail("%s can have at most %d keys, not %d", v.Key, most, len(items))
	}
	return items
}

// OneOrMore reads a list, or a single value as a list of one.
func (v *Value) OneOrMore() []*Value {
	if v.Shape() == Scalar {
		return []*Value{v}
	}
	return v.List(1)
}

// Text reads a single value that is not empty.
func (v *Value) Text() string {
	if !v.MustBe(Scalar) {
		return ""
	}
	if v.Written() == "" {
		v.Fail("%s needs a value", v.Key)
	}
	return v.Written()
}

// Choice reads one of some words.
func (v *Value) Choice(valid ...string) string {
	if v != nil {
		v.OneOf(v.Key, v.Text(), valid)
	}
	return v.Text()
}

// Number reads a number in a range.
func (v *Value) Number(low, high float64) float64 {
	if v == nil {
		return 0
	}
	n, err := strconv.ParseFloat(v.Text(), 64)
	if err != nil || !(low <= n && n <= high) {
		v.Fail("%s must be a number from %g to %g, not %q", v.Key, low, high, v.Text())
		return 0
	}
	return n
}

// Whole reads a whole number in a range.
func (v *Value) Whole(low, high int) int {
	n := v.Number(float64(low), float64(high))
	if n != math.Trunc(n) {
		v.Fail("%s must be a whole number, not %g", v.Key, n)
	}
	return int(n)
}

// Duration reads a duration in a range.
func (v *Value) Duration(low, high time.Duration) time.Duration {
	if v == nil {
		return 0
	}
	d, err := time.ParseDuration(v.Text())
	if err != nil {
		v.Fail("%s must be a duration with a unit, such as 200ms or 5s, not %q", v.Key, v.Text())
	} else if d < low || d > high {
		v.Fail("%s must be from %s to %s, not %s", v.Key, low, high, v.Text())
	}
	return d
}

// Names go into file names, figure names and log lines, so they are kept plain.
var namePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)

// IsName reports whether Name would accept a text.
func IsName(text string) bool { return namePattern.MatchString(text) }

// Name reads a name that is not yet among taken, and adds it.
func (v *Value) Name(taken *[]string) string {
	name := v.Text()
	if !IsName(name) {
		v.Fail("the name %q must be 1 to 40 lower-case letters, digits, - or _", name)
	}
	if slices.Contains(*taken, name) {
		v.Fail("the name %q is already in use", name)
	}
	*taken = append(*taken, name)
	return name
}

// CheckSchema is the first check of a file: a later schema may have other keys, so the version is the more useful complaint.
func (v *Value) CheckSchema() {
	if n := v.Get("schema"); n != nil && n.Text() != "1" {
		n.Fail("schema must be 1, not %q", n.Text())
	}
}
