package yamlfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func asJSON(v *Value) string { return v.JSON(func(_ *Value, text string) string { return text }) }

func TestAnAliasStandsForItsAnchorAndOwnKeysWinAMerge(t *testing.T) {
	for text, want := range map[string]string{
		"a: &x 1\nb: *x":                                      `{"a":1,"b":1}`,
		"a: &x \"s\"\nb: [*x, *x]\nc: {d: *x}":                `{"a":"s","b":["s","s"],"c":{"d":"s"}}`,
		"a: &x |\n  s\nb: *x":                                 `{"a":"s\n","b":"s\n"}`,
		"a: &x\n  - 1\nb: *x":                                 `{"a":[1],"b":[1]}`,
		"a: &x\n- 1\nb: *x":                                   `{"a":[1],"b":[1]}`,
		"a: &x # why\n  k: 1\nb: *x # again":                  `{"a":{"k":1},"b":{"k":1}}`,
		"- &x\n  k: 1\n- *x\n- &x {k: 2}\n- *x":               `[{"k":1},{"k":1},{"k":2},{"k":2}]`,
		"- &x {k: 1, l: 1}\n- k: 2\n  <<: *x":                 `[{"k":1,"l":1},{"k":2,"l":1}]`,
		"- &x {k: 1, l: 1}\n- <<: *x\n  k: 2":                 `[{"k":1,"l":1},{"l":1,"k":2}]`,
		"- &x {k: 1}\n- &y {<<: *x, l: 2}\n- {<<: *y}":        `[{"k":1},{"k":1,"l":2},{"k":1,"l":2}]`,
		"- &x {k: 1}\n- &y {k: 2, l: 2}\n- <<: [*x, *y]":      `[{"k":1},{"k":2,"l":2},{"k":1,"l":2}]`,
		"a: {\"<<\": 1}\nb: a&b *c\nc: '*x'\nd: http://h/?&x": `{"a":{"<<":1},"b":"a&b *c","c":"*x","d":"http://h/?&x"}`,
	} {
		root, err := Parse("f", text, "thing")
		if assert.NoError(t, err, text) {
			assert.Equal(t, want, asJSON(root), text)
		}
	}
}

// multiplied has ten of each level in the next.
func multiplied(first, form string, levels int) string {
	text := "l0: &l0 " + first + "\n"
	for i := range levels {
		text += fmt.Sprintf("l%d: &l%[1]d "+form+"\n", i+1, strings.Repeat(fmt.Sprintf("*l%d, ", i), 10))
	}
	return text
}

func TestAMistakeWithAnAnchorNamesItsLineAndNotTheName(t *testing.T) {
	var keys string
	for i := range 3000 {
		keys += fmt.Sprintf("k%d: 1, ", i)
	}
	for text, want := range map[string]string{
		"a: 1\nb: *hunter2":                                 "2: .*quote text that starts with \\*",
		"a: *hunter2\nb: &hunter2 1":                        "1: .*no anchor",
		"a: &hunter2 [1, *hunter2]":                         "1: .*no anchor",
		"a: &hunter2\nb: 1":                                 "1: .*quote text that starts with &",
		"a:\n  b: &hunter2\nc: 1":                           "2: .*quote text that starts with &",
		"- &hunter2\n- 1":                                   "1: .*quote text that starts with &",
		"- &hunter2 a: 1":                                   "1: a key cannot",
		"a: &x 1\nb:\n  <<: *x":                             "3: << needs a mapping",
		"a: !hunter2 b":                                     "1: tags are not supported",
		multiplied("x", "[%[2]s]", 12):                      `\d+: .*limit of 1 MiB`,
		multiplied(strings.Repeat("x", 2000), "[%[2]s]", 3): `\d+: .*limit of 1 MiB`,
		"a: &a {" + keys + "}\nb: {<<: [" + strings.Repeat("*a,", 5000) + "]}": "2: .*limit of 1 MiB",
		multiplied("x", "[[[[[[%.3[2]s]]]]]]", 3):                              `\d+: nested deeper`,
	} {
		_, err := Parse("f", text, "thing")
		if assert.Error(t, err, want) {
			assert.Regexp(t, "^f:"+want, err.Error())
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func FuzzAFileIsBoundedOrAnErrorWithALine(f *testing.F) {
	f.Add("a: &x {k: [1, b]}\nc:\n  <<: [*x]\n  d: *x\n")
	f.Add(multiplied("x", "[%[2]s]", 3))
	f.Fuzz(func(t *testing.T, text string) {
		root, err := Parse("f", text, "thing")
		if err != nil {
			require.Regexp(t, `^f:\d+: `, err.Error())
		} else if out := asJSON(root); root.Err() == nil {
			require.True(t, json.Valid([]byte(out)), out)
			require.Less(t, len(out), 6*maxExpanded)
		}
	})
}
