package file

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"headroom/loadtest/internal/yamlfile"
	"headroom/services/labkit/harness/localpg"
)

// net/url cannot read a list of hosts. This takes only the URLs in which every PostgreSQL client finds the same ones.
var databaseURL = regexp.MustCompile(`^(jdbc:)?postgres(?:ql)?://(?:([^/?@\s]*)@)?([^/?@\s]*)(/[^?@\s]*)?(?:\?(\S*))?$`)

const databaseForm = "postgres://USER:${PASSWORD}@127.0.0.1:5432/NAME"

func (r *reader) database(n *yamlfile.Value) string {
	if n == nil {
		return ""
	}
	text := strings.TrimSpace(r.expand(n, n.Text(), inURL))
	parts := databaseURL.FindStringSubmatch(text)
	if parts == nil || parts[4] == "" && strings.Contains(parts[5], "@") {
		n.Fail("database must be a PostgreSQL URL, such as %s, with any special character in its password escaped; for another database, leave it out", databaseForm)
		return ""
	}
	isJDBC, login, hosts, name := parts[1] != "", parts[2], parts[3], parts[4]
	user, password, _ := strings.Cut(login, ":")
	r.keepLogin(unescaped(user), unescaped(password))
	r.keepQuery(parts[5])
	query, err := url.ParseQuery(parts[5])
	if err != nil {
		n.Fail("database has a %% or a ; after its ?; write them as %%25 and %%3B")
	}
	if isJDBC {
		query = fromJDBC(query)
		if login == "" && !query.Has("user") {
			n.Fail("this JDBC URL names no user; add ?user=USER&password=${PASSWORD} to it, or write %s", databaseForm)
		}
		text = strings.TrimSuffix(strings.Split(strings.TrimPrefix(text, "jdbc:"), "?")[0], name) + "/" + strings.TrimPrefix(name, "/") +
			"?" + strings.ReplaceAll(query.Encode(), "+", "%20")
	}
	r.checkDatabaseHosts(n, hosts, query)
	return text
}

// fromJDBC keeps the parameters that say how to log in. PostgreSQL would refuse those that only the Java driver knows.
func fromJDBC(query url.Values) url.Values {
	if query.Has("ssl") && query.Get("ssl") != "false" && !query.Has("sslmode") {
		query.Set("sslmode", "verify-full")
	}
	for key := range query {
		if !slices.Contains([]string{"user", "password", "sslmode", "sslrootcert"}, key) {
			query.Del(key)
		}
	}
	return query
}

func (r *reader) checkDatabaseHosts(n *yamlfile.Value, beforePath string, query url.Values) {
	var lists []string
	for item := range strings.SplitSeq(beforePath, ",") {
		if host, _, err := net.SplitHostPort(item); err == nil {
			item = host
		}
		lists = append(lists, unescaped(item))
	}
	if slices.Equal(lists, []string{""}) && query.Has("host") {
		lists = nil
	}
	for key, values := range query {
		switch strings.TrimSpace(key) {
		case "host", "hostaddr":
			lists = append(lists, values...)
		case "service", "servicefile":
			n.Fail("database cannot take its settings from a service file; write %s", databaseForm)
		}
	}
	for host := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		if host == "" { // a client would take it from PGHOST
			n.Fail("database must name its host, as in %s", databaseForm)
		} else if !strings.HasPrefix(host, "/") { // a folder with a Unix socket is on this machine
			r.checkHost(n, host)
		}
	}
}

// connection is read last, because it removes the PG variables from this process: they may describe
// another server. Of those it takes only PGPASSWORD.
func (r *reader) connection(n *yamlfile.Value) *pgconn.Config {
	text := r.database(n)
	if text == "" || n.Err() != nil {
		return nil
	}
	password := os.Getenv("PGPASSWORD")
	localpg.ClearEnvironment()
	config, err := pgconn.ParseConfig(text)
	if err != nil { // it quotes the URL, with its password
		n.Fail("database is not a URL that PostgreSQL accepts: check its port and its options")
		return nil
	}
	config.Password = cmp.Or(config.Password, password)
	return config
}
