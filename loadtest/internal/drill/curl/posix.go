package curl

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var (
	prompt           = regexp.MustCompile(`(?m)^[ \t]*\$ +(curl )`)
	spaceAfterEscape = regexp.MustCompile(`(?m)([ \t]\\)[ \t]+$`)
)

// posixCommands only parses. Nothing is run, and no variable is read.
func posixCommands(text string) (commands []command, _ error) {
	text = spaceAfterEscape.ReplaceAllString(prompt.ReplaceAllString(text, "$1"), "$1")
	script, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil { // it may quote a secret
		broken, _ := errors.AsType[syntax.ParseError](err)
		return nil, mistake(max(1, int(broken.Pos.Line())), "a shell could not read this; check that each quote is closed and that the whole command was copied")
	}
	firefox := strings.Contains(text, " Firefox/")
	for _, statement := range script.Stmts {
		for _, call := range callsIn(statement) {
			c := command{line: int(call.Pos().Line())}
			simple, ok := call.Cmd.(*syntax.CallExpr)
			if !ok || len(simple.Assigns) > 0 {
				return nil, mistake(c.line, notCurl)
			}
			if call.Background && call.Semicolon.Offset() == simple.End().Offset() {
				return nil, mistake(c.line, "a shell ends the command at this &; put the URL in 'single quotes'")
			}
			for _, word := range simple.Args {
				arg, ok := unquote(word.Parts, escapedBare, firefox)
				if !ok {
					return nil, mistake(int(word.Pos().Line()), "a shell would work out a value here, and nothing is run; write the value, or a plain $VARIABLE")
				}
				c.args = append(c.args, arg)
			}
			commands = append(commands, c)
		}
	}
	return commands, nil
}

// callsIn leaves out whatever a pipe leads to, such as jq.
func callsIn(statement *syntax.Stmt) []*syntax.Stmt {
	both, ok := statement.Cmd.(*syntax.BinaryCmd)
	switch {
	case !ok:
		return []*syntax.Stmt{statement}
	case both.Op == syntax.Pipe:
		return callsIn(both.X)
	}
	return append(callsIn(both.X), callsIn(both.Y)...)
}

var (
	escapedBare     = regexp.MustCompile(`\\(.)`)
	escapedInQuotes = regexp.MustCompile("\\\\([\\\\\"$`])")
)

// unquote joins the parts of a word, and reports whether they are all text and plain variables.
func unquote(parts []syntax.WordPart, escaped *regexp.Regexp, firefox bool) (string, bool) {
	var word strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			word.WriteString(escaped.ReplaceAllString(p.Value, "$1"))
		case *syntax.SglQuoted:
			word.WriteString(singleQuoted(p, firefox))
		case *syntax.DblQuoted:
			inner, ok := unquote(p.Parts, escapedInQuotes, firefox)
			if !ok {
				return "", false
			}
			word.WriteString(inner)
		case *syntax.ParamExp:
			var written strings.Builder
			_ = syntax.NewPrinter().Print(&written, p) // into memory: cannot fail
			if !plainVariable.MatchString(written.String()) {
				return "", false
			}
			word.WriteString(variable(p.Param.Value))
		default:
			return "", false
		}
	}
	return word.String(), true
}

var (
	plainVariable = regexp.MustCompile(`^\$\{?[A-Za-z_]\w*\}?$`)
	surrogates    = regexp.MustCompile(`\\\\|\\u(d[89ab][[:xdigit:]]{2})\\u(d[c-f][[:xdigit:]]{2})`)
	oneByte       = regexp.MustCompile(`\\\\|\\x[[:xdigit:]]{2}`)
)

func singleQuoted(quoted *syntax.SglQuoted, firefox bool) string {
	text := quoted.Value
	if firefox { // some versions escape these for cmd in the POSIX form too
		text = strings.NewReplacer("^&", "&", "^|", "|").Replace(text)
	}
	if !quoted.Dollar {
		return text
	}
	// Firefox escapes UTF-16 units: an emoji as two, and é as \xe9.
	text = surrogates.ReplaceAllStringFunc(text, func(pair string) string {
		if pair == `\\` {
			return pair
		}
		high, _ := strconv.ParseUint(pair[2:6], 16, 16) // the pattern has checked both
		low, _ := strconv.ParseUint(pair[8:], 16, 16)
		return string(utf16.DecodeRune(rune(high), rune(low)))
	})
	if plain := unescape(text); utf8.ValidString(plain) || !firefox {
		return plain
	}
	return unescape(oneByte.ReplaceAllStringFunc(text, func(escape string) string { return strings.Replace(escape, `\x`, `\u00`, 1) }))
}

// unescape reads the inside of $'...'. A shell would end the text at a zero byte, so that is kept for the caller to refuse.
func unescape(text string) string {
	plain, _, _ := expand.Format(nil, text, nil) // with no arguments it cannot fail
	return plain
}
