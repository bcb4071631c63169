package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"headroom/loadtest/internal/stats"
)

var (
	credentialName = regexp.MustCompile(`(?i)auth|token|key|secret|pass|pwd|cookie|session|sig|credential|jwt|[cx]srf|card.?number|(?:^|[^a-z])(?:pw|pin|otp|cv[cv])(?:$|[^a-z])`)
	ordinaryWord   = regexp.MustCompile(`(?i)authors?(?:$|[^i])|author_?id|keyword|passenger|design|assign|signal|max_?tokens`)
)

// IsCredential reports whether a header, a field or a parameter has the name of a secret.
func IsCredential(name string) bool {
	return credentialName.MatchString(ordinaryWord.ReplaceAllString(name, " "))
}

// A Field is where a value stands in a text.
type Field struct {
	Name     string
	From, To int
}

var (
	// A name stands before its value in JSON, GraphQL, a form, a query, XML, a multipart form and an HTML input.
	fieldName = regexp.MustCompile(`<[\w:]*((?i:pass|secret|token)\w*) [^<>]*(>)|` +
		`</[\w:]*>|([\w.%\[\]-]+)(" (?:value|content)=|"\r?\n\r?\n|\\*["']?\s*:\s*|=|>)`)
	quotedValue = regexp.MustCompile(`^(?:\\"(.*?)\\"|"((?:[^"\\]|\\.)*)"|'([^']*)')`)
	// bareValue has a pattern for the last character of each mark.
	bareValue = map[string]*regexp.Regexp{
		":": regexp.MustCompile(`^(\d{4,})\b`), "=": regexp.MustCompile(`^([^&;\s"\\<]*)`),
		">": regexp.MustCompile(`^\s*([^<\s]*)`), `"`: regexp.MustCompile(`^([^\r\n]*)`),
	}
)

// Credentials finds the values that have the name of a secret, in order.
func Credentials(text string) (found []Field) {
	done := 0
	for _, at := range fieldName.FindAllStringSubmatchIndex(text, -1) {
		named := matched(at)
		if len(named) == 0 || at[0] < done || !IsCredential(text[named[0]:named[1]]) {
			continue
		}
		rest, mark := text[at[1]:], strings.TrimSpace(text[named[2]:named[3]])
		value := matched(quotedValue.FindStringSubmatchIndex(rest))
		if value == nil {
			value = matched(bareValue[mark[len(mark)-1:]].FindStringSubmatchIndex(rest))
		}
		if value != nil && value[0] < value[1] {
			done = at[1] + value[1]
			found = append(found, Field{text[named[0]:named[1]], at[1] + value[0], done})
		}
	}
	return found
}

// matched returns the bounds of the groups that took part in a match.
func matched(match []int) []int {
	if match == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(match[2:]), func(i int) bool { return i < 0 })
}

var (
	longWord = regexp.MustCompile(`eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|[\w-]{24,}`)
	random   = regexp.MustCompile(`^eyJ|[[:xdigit:]]{32}|(?:\d[A-Za-z]+){3}`)
	uuid     = regexp.MustCompile(`^[[:xdigit:]-]{24,36}$`)
)

// Tokens finds the words that look like a token, whatever their name. A UUID is taken for an id.
func Tokens(text string) (found []Field) {
	for _, at := range longWord.FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		isID := uuid.MatchString(word) && (len(word) < 32 || strings.Contains(word, "-"))
		if !isID && (random.MatchString(word) || isJumbled(word)) {
			found = append(found, Field{"token", at[0], at[1]})
		}
	}
	return found
}

// isJumbled tells random letters from a long name such as MethodArgumentNotValidException, in which capitals are few.
func isJumbled(word string) bool {
	letters := []rune(word)
	return stats.Share(letters, unicode.IsUpper) > 0.25 && stats.Share(letters, unicode.IsLower) > 0.2
}

// Replace puts what with returns in the place of each field.
func Replace(text string, fields []Field, with func(name, value string) string) string {
	var replaced strings.Builder
	done := 0
	for _, f := range fields {
		replaced.WriteString(text[done:f.From] + with(f.Name, text[f.From:f.To]))
		done = f.To
	}
	return replaced.String() + text[done:]
}

// HideLikely hides what may be a secret that nobody has told us of, such as a new token in an answer.
// It leaves a message such as "password": "is required".
func HideLikely(text string) string {
	text = Replace(text, Credentials(text), func(_, value string) string {
		if isMessage.MatchString(value) {
			return value
		}
		return Hidden
	})
	return Replace(text, Tokens(text), func(_, _ string) string { return Hidden })
}

var isMessage = regexp.MustCompile(`^(?:\pL[\p{Ll}']{0,11}[.,:!]?|\d{1,3})(?: (?:\pL[\p{Ll}']{0,11}[.,:!]?|\d{1,3}))*$`)
