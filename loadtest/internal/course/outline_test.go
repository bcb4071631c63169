package course

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/labfile"
	"headroom/loadtest/internal/lesson"
)

func TestEveryLabIsInOnePartWithItsOwnSymptom(t *testing.T) {
	labs, err := labfile.BuiltIn()
	require.NoError(t, err)
	o, err := readOutline(labs)
	require.NoError(t, err)
	files, err := courseFiles()
	require.NoError(t, err)

	parts, symptoms := map[string]int{}, map[string]bool{}
	for _, p := range o.Parts {
		for _, e := range p.Labs {
			parts[e.Name]++
			symptoms[e.Note] = true
			assert.Regexp(t, `^\pL[^|]+$`, e.Note, e.Name)
			assert.Contains(t, string(files[lesson.FrontPath].Data), `<a href="`+e.URL+`"><q>`)
		}
	}
	for _, lab := range labs {
		assert.Equal(t, 1, parts[lab.Name], "the parts of %s that list %s", outlineFile, lab.Name)
	}
	assert.Len(t, symptoms, len(labs))
	assert.NotEmpty(t, o.Hour)
}

func TestAnOutlineWithAnUnknownLabIsRefused(t *testing.T) {
	_, err := readEntries("| [gone](99-gone/README.md) | It is slow |", nil)
	require.ErrorContains(t, err, "lists gone, which is not a lab")
}
