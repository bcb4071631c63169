// Package secret hides the secrets of a drill in text that comes from outside: a body, a path, a statement or an error.
package secret

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
)

// Hidden stands where a secret was.
const Hidden = "[hidden]"

// A secret such as a port, or the password "a", could also be a figure or a word of ours.
var commonText = regexp.MustCompile(`^(?:.{1,3}|[0-9.]{1,5})$`)

// A shorter secret could be a part of another word.
const distinctLength = 8

// A Set is the texts that nothing may print or save. Its zero value is empty, and it is safe for concurrent use.
type Set struct {
	mu       sync.Mutex
	patterns map[string]pattern
	passing  passing
}

// A pattern finds one secret. Hide runs for each call to a dependency, so it first looks for plain, which no encoder changes.
type pattern struct {
	plain string
	whole func() *regexp.Regexp
}

var alphanumeric = regexp.MustCompile(`[[:alnum:]]*`)

func patternOf(secret string) pattern {
	return pattern{
		plain: slices.MaxFunc(alphanumeric.FindAllString(secret, -1), func(a, b string) int { return len(a) - len(b) }),
		whole: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(anySpelling(secret)) }),
	}
}

// Add leaves out white space at either end.
func (s *Set) Add(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.patterns == nil {
		s.patterns = map[string]pattern{}
	}
	for _, secret := range secrets {
		const longest = 4000 // a pattern has a limit of size
		for piece := range slices.Chunk([]rune(strings.TrimSpace(secret)), longest) {
			if _, known := s.patterns[string(piece)]; !known {
				s.patterns[string(piece)] = patternOf(string(piece))
			}
		}
	}
}

// With returns a copy that has secrets which are needed only once, in the place of the passing ones.
func (s *Set) With(secrets ...string) *Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	more := &Set{patterns: maps.Clone(s.patterns)}
	more.Add(secrets...)
	return more
}

// Excerpt is the start of a text on one line, with nothing in it that a terminal would obey.
// Half a secret would not be recognised, so the cut comes second.
func (s *Set) Excerpt(text string, characters int) string {
	line := []rune(strings.Join(strings.FieldsFunc(s.Hide(text), func(c rune) bool { return unicode.IsSpace(c) || unicode.IsControl(c) }), " "))
	if len(line) > characters {
		return string(line[:characters]) + "…"
	}
	return string(line)
}

// Hide replaces every secret in text, also where it is escaped as in a URL, JSON or HTML. A short secret is hidden
// only as a whole word, and a small number only where it is quoted or stands as in a URL, so that figures stay whole.
// Give it sentences, and not a whole JSON document.
func (s *Set) Hide(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	spans := s.passing.spansIn(text)
	for secret, pattern := range s.patterns {
		if !strings.Contains(text, pattern.plain) {
			continue
		}
		for _, span := range pattern.whole().FindAllStringIndex(text, -1) {
			if isSecretBetween(text[:span[0]], secret, text[span[1]:]) {
				spans = append(spans, span)
			}
		}
	}
	// Secrets may overlap, so all are found before any is replaced.
	slices.SortFunc(spans, func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	var redacted strings.Builder
	done := 0
	for _, span := range spans {
		if span[0] >= done {
			redacted.WriteString(text[done:span[0]] + Hidden)
		}
		done = max(done, span[1])
	}
	return redacted.String() + text[done:]
}

var (
	endsInWord   = regexp.MustCompile(`[[:alnum:]]$`)
	endsInEscape = regexp.MustCompile(`(?:%[[:xdigit:]]{2}|\\[nrt]|\\u[[:xdigit:]]{4})$`)
	startsAsWord = regexp.MustCompile(`^[[:alnum:]]`)
	endsInMark   = regexp.MustCompile(`[:=/"']$`)
)

func isSecretBetween(before, secret, after string) bool {
	before = before[max(0, len(before)-len(`\u0000`)):]
	escaped := endsInEscape.MatchString(before)
	switch {
	case len(secret) >= distinctLength:
		return true
	case endsInWord.MatchString(before) && !escaped, startsAsWord.MatchString(after):
		return false
	}
	return !commonText.MatchString(secret) || escaped || endsInMark.MatchString(before)
}

var otherSpellings = map[rune]string{
	' ': `|\+`, '\n': `|\\+n`, '\r': `|\\+r`, '\t': `|\\+t`, '&': `|&amp;`, '<': `|&lt;`, '>': `|&gt;`, '"': `|&quot;`, '\'': `|''|&apos;`,
}

// anySpelling is a pattern that lets each character be escaped or not, since no two encoders escape the same ones.
func anySpelling(secret string) string {
	var pattern strings.Builder
	for _, c := range secret {
		if startsAsWord.MatchString(string(c)) {
			pattern.WriteRune(c)
			continue
		}
		var inURL, inJSON string
		for _, b := range []byte(string(c)) {
			inURL += fmt.Sprintf("%%(?:25)?%02x", b)
		}
		for _, unit := range utf16.Encode([]rune{c}) {
			inJSON += fmt.Sprintf(`\\+u%04x`, unit)
		}
		fmt.Fprintf(&pattern, `(?:(?i:%s|%s|&#0*%d;|&#x0*%x;)%s|\\*%s)`, inURL, inJSON, c, c, otherSpellings[c], regexp.QuoteMeta(string(c)))
	}
	return pattern.String()
}
