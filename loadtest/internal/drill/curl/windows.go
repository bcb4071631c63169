package curl

import (
	"regexp"
	"strings"
)

var (
	posixForm   = regexp.MustCompile(`(?m)[ \t]\\[ \t]*$|^curl \$?'`)
	windowsForm = regexp.MustCompile(`(?m)[ \t]\^[ \t]*$| \^"| "\{""`)
	// A browser escapes with ^ even inside quotes. Postman uses it only to go on in the next line.
	fromBrowser   = regexp.MustCompile(`\^["%]|Mozilla/`)
	continuation  = regexp.MustCompile(`[ \t]\^\n([ \t]*-)`)
	trailingSpace = regexp.MustCompile(`(?m)(^|\^)[ \t]+$`)
	lostCharacter = regexp.MustCompile(`[^^ ]\^ +\S`)
	caret         = regexp.MustCompile(`\^(?:\n\n|\n|.)`)
)

func isForWindows(text string) bool {
	return windowsForm.MatchString(text) && !posixForm.MatchString(text)
}

// These stand for line ends that do not end a command, so that lines can still be counted.
const (
	goesOn         = '\r'
	escapedNewline = '\v'
)

func withoutCarets(text string) string {
	text = trailingSpace.ReplaceAllString(text, "$1")
	text = continuation.ReplaceAllString(text, " "+string(goesOn)+"$1")
	isBrowser := fromBrowser.MatchString(text)
	return caret.ReplaceAllStringFunc(text, func(escape string) string {
		switch {
		case escape == "^\n":
			return string(goesOn)
		case escape == "^\n\n":
			return string(escapedNewline)
		case isBrowser:
			return escape[1:]
		}
		return escape
	})
}

// windowsCommands undoes the escapes that browsers and Postman write for cmd.
func windowsCommands(text string) ([]command, error) {
	s := splitter{line: 1}
	for rest := withoutCarets(text) + "\n"; rest != ""; rest = rest[1:] {
		switch c := rest[0]; {
		case c == '\\' && strings.IndexByte("\\\"$`", rest[1]) >= 0, c == '"' && s.quoted && rest[1] == '"':
			rest = rest[1:]
			s.add(rest[:1])
		case c == '"':
			s.add("")
			s.quoted = !s.quoted
		case c == escapedNewline:
			if s.line += 2; s.word != nil {
				s.add("\n")
			}
		case c == goesOn:
			s.line++
		case c == '\n' && s.quoted:
			s.add("\n")
			s.line++
		case s.quoted || strings.IndexByte(" \t\n&", c) < 0:
			s.add(rest[:1])
		default:
			s.separate(c)
		}
	}
	if s.quoted {
		return nil, mistake(s.current.line, "a quote in this command is not closed; check that the whole command was copied")
	}
	return s.commands, nil
}

// splitter gathers bytes into words, and words into commands.
type splitter struct {
	commands []command
	current  command
	word     *strings.Builder
	quoted   bool
	line     int
}

func (s *splitter) add(text string) {
	if s.current.line == 0 {
		s.current.line = s.line
	}
	if s.word == nil {
		s.word = new(strings.Builder)
	}
	s.word.WriteString(text)
}

func (s *splitter) separate(by byte) {
	if s.word != nil {
		s.current.args, s.word = append(s.current.args, s.word.String()), nil
	}
	if (by == '\n' || by == '&') && s.current.args != nil {
		s.commands, s.current = append(s.commands, s.current), command{}
	}
	if by == '\n' {
		s.line++
	}
}
