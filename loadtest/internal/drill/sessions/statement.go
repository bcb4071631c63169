package sessions

import (
	"regexp"
	"strings"

	"github.com/DataDog/go-sqllexer"
)

// maxStatement is how many characters of a statement are kept.
const maxStatement = 300

// routine matches the statements that a driver or a pool runs for any code.
var routine = regexp.MustCompile(`(?i)^(?:(?:BEGIN|START|COMMIT|END|ROLLBACK|SAVEPOINT|RELEASE|SET|RESET|SHOW|DEALLOCATE|DISCARD)\b[^;]*|SELECT \?|SELECT set_config\([^;]*|;|\s)*$`)

// columns matches the long list that an ORM selects, which would leave no room for the table.
var columns = regexp.MustCompile(`(?is)^(\s*SELECT\s.{60}[^,]*,).{60,}?\s(FROM\s)`)

// statement returns a query without its literals and comments, which may hold anybody's data, or ""
// if it would not help to find the code.
func (w *Watcher) statement(query string) string {
	var text strings.Builder
	lexer := sqllexer.New(query, sqllexer.WithDBMS(sqllexer.DBMSPostgres))
	for token := lexer.Scan(); token.Type != sqllexer.EOF; token = lexer.Scan() {
		switch token.Type {
		case sqllexer.STRING, sqllexer.INCOMPLETE_STRING, sqllexer.NUMBER, sqllexer.DOLLAR_QUOTED_STRING, sqllexer.DOLLAR_QUOTED_FUNCTION, sqllexer.ERROR:
			text.WriteString("?")
		case sqllexer.COMMENT, sqllexer.MULTILINE_COMMENT:
			text.WriteString(" ")
		default:
			text.WriteString(token.Value)
		}
	}
	if routine.MatchString(text.String()) {
		return ""
	}
	return w.secrets.Excerpt(columns.ReplaceAllString(text.String(), "$1 … $2"), maxStatement)
}
