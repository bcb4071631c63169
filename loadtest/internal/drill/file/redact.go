package file

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
)

// Hidden stands where a secret was.
const Hidden = "[hidden]"

// A secret such as a port, or the password "a", could also be a figure or a word of ours.
var commonText = regexp.MustCompile(`^(?:.{1,3}|[0-9.]{1,5})$`)

// A shorter secret could be a part of another word.
const distinctLength = 8

// Redact hides every secret in text, also where it is escaped as in a URL, JSON or HTML. A short secret is hidden
// only as a whole word, and a small number only where it is quoted or stands as in a URL, so that figures stay whole.
// Give it sentences, and not a whole JSON document.
func (d *Drill) Redact(text string) string {
	var spans [][]int
	for _, secret := range d.Secrets {
		if secret == "" || len(secret) > len(text) {
			continue
		}
		for _, span := range regexp.MustCompile(anySpelling(secret)).FindAllStringIndex(text, -1) {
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
