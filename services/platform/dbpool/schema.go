package dbpool

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// rivalSchema finds a second schema that could be the service's home. The default search_path begins
// with "$user", so its meaning changes when somebody creates a schema or the service logs in as another role.
const rivalSchema = `
	SELECT first, schemaname FROM pg_catalog.pg_tables, (SELECT current_schema() AS first,
		current_setting('search_path') LIKE '"$user"%' AS by_role,
		EXISTS (SELECT FROM pg_catalog.pg_tables WHERE tablename = $1 AND schemaname = current_schema()) AS in_use) AS path
	WHERE tablename = $1 AND schemaname <> first AND CASE
		WHEN schemaname = ANY (current_schemas(false)) THEN by_role OR NOT in_use
		ELSE by_role AND NOT in_use AND first <> current_user AND schemaname IN (SELECT rolname FROM pg_catalog.pg_roles)
	END LIMIT 1`

// checkSchema refuses to start beside the service's own data. goose looks for its table only in the first
// schema of the search_path, and would build empty tables there that hide the real ones.
func checkSchema(ctx context.Context, db *sql.DB, table string) error {
	var first, rival string
	err := db.QueryRowContext(ctx, rivalSchema, table).Scan(&first, &rival)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	}
	return fmt.Errorf("schema %q has the table %s, but the search_path begins with schema %q, whose tables would be used instead; "+
		"name only the one that you mean, with search_path=NAME in the URL or ALTER ROLE ... SET search_path", rival, table, first)
}
