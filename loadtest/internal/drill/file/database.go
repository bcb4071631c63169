package file

import (
	"errors"
	"fmt"
	"io/fs"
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

const databaseForm = "postgres://USER:${PASSWORD}@127.0.0.1:5432/NAME"

func (r *reader) readRelay(root *yamlfile.Value, limits Dependency) {
	if n := root.Get("database_listen"); n != nil {
		r.Relay = &Relay{Listen: r.listen(n), TimeoutWithin: limits.TimeoutWithin, LimitWithin: limits.LimitWithin}
	}
}

func (r *reader) readDatabase(root *yamlfile.Value) {
	r.Database = r.postgres(root.Get("database"))
	r.Replicas, r.MaxConnections = root.Get("replicas").Whole(1, maxReplicas), root.Get("max_connections").Whole(1, maxConnections)
	if r.Database == nil {
		for _, key := range []string{"database_listen", "replicas", "max_connections"} {
			if n := root.Get(key); n != nil {
				n.Fail("%s needs database, the URL of the real server, as in %s", key, databaseForm)
			}
		}
	} else if name := r.listenerAt(r.Database.Host, fmt.Sprint(r.Database.Port)); name != "" {
		root.Get("database").Fail("database leads to the drill's own listener for %s; it must be the real server, and only the service uses database_listen", name)
	}
}

// postgres reads the address of one PostgreSQL server, under any key. All of its fallbacks have the same host and port.
func (r *reader) postgres(n *yamlfile.Value) *pgconn.Config {
	if n.Text() == "" {
		return nil
	}
	text := strings.TrimSpace(r.expand(n, n.Verbatim(), inConnectionString))
	r.keepFields(text)
	config, err := parsePostgres(text)
	if err != nil {
		n.Fail("%s %v", n.Key, err)
		return nil
	}
	r.Secrets.Add(config.Password)
	if network, _ := pgconn.NetworkAddress(config.Host, config.Port); network != "unix" {
		if !r.isAllowed(config.Host) && strings.Count(text, "@") > 1 { // that host may be a part of the password
			n.Fail("%s %v", n.Key, errNotPostgres)
		}
		r.checkHost(n, config.Host)
	}
	return config
}

// inConnectionString escapes a value of libpq's key=value form, or else as in a URL.
func inConnectionString(before, value, after string) string {
	if strings.Contains(before, "://") || !strings.Contains(before, "=") || strings.HasSuffix(before, " ") {
		return inURL(before, value, after)
	}
	return strings.NewReplacer(`\`, `\\`, `'`, `\'`, " ", `\ `).Replace(value)
}

var errNotPostgres = fmt.Errorf("must be a PostgreSQL URL, such as %s, with any special character in its password escaped, "+
	"or host=127.0.0.1 user=USER dbname=NAME; for another database, leave it out", databaseForm)

// parsePostgres has errors that complete a sentence, and never quote the text.
func parsePostgres(text string) (*pgconn.Config, error) {
	text, err := forLibpq(text)
	if err != nil {
		return nil, err
	}
	const noHost = "no host"
	defer withoutPGVariables(noHost)()
	config, err := pgconn.ParseConfig(text)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("names a file that cannot be read: %w", unread)
	} else if err != nil {
		return nil, fmt.Errorf("%w. Check its port and its options too", errNotPostgres)
	}
	elsewhere := func(f *pgconn.FallbackConfig) bool { return f.Host != config.Host || f.Port != config.Port }
	if config.Host == noHost || slices.ContainsFunc(config.Fallbacks, elsewhere) {
		return nil, fmt.Errorf("must name exactly one host, as in %s", databaseForm)
	}
	// libpq connects to hostaddr if there is one, and pgconn would pass it to the server.
	if address := config.RuntimeParams["hostaddr"]; address != "" {
		if net.ParseIP(address) == nil {
			return nil, errors.New("must have one IP address as hostaddr")
		}
		config.Host = address
		for _, fallback := range config.Fallbacks {
			fallback.Host = address
		}
	}
	clear(config.RuntimeParams) // they are the service's, such as Prisma's schema, and PostgreSQL refuses most
	return config, nil
}

// withoutPGVariables hides all but the password from pgconn, since they may describe another server.
func withoutPGVariables(defaultHost string) (restore func()) {
	before := os.Environ()
	putBack := func(prefix string) {
		for _, entry := range before {
			if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, prefix) {
				_ = os.Setenv(name, value) // it was set before
			}
		}
	}
	localpg.ClearEnvironment()
	putBack("PGPASS") // PGPASSWORD and PGPASSFILE
	_ = os.Setenv("PGHOST", defaultHost)
	return func() {
		localpg.ClearEnvironment()
		putBack("PG")
	}
}

var (
	anyScheme      = regexp.MustCompile(`^[\w+.-]+:`)
	postgresScheme = regexp.MustCompile(`(?i)^(jdbc:|r2dbc:)?(?:postgres|postgresql|postgis)(?:\+\w+)?://`)
)

// forLibpq rewrites the scheme and the options that other drivers have. The rest is pgconn's to read.
func forLibpq(text string) (string, error) {
	scheme := postgresScheme.FindStringSubmatch(text)
	if scheme == nil {
		if anyScheme.MatchString(text) {
			return "", errNotPostgres
		}
		return text, nil
	}
	isJDBC := strings.EqualFold(scheme[1], "jdbc:")
	address, rawQuery, _ := strings.Cut(text[len(scheme[0]):], "?")
	if !isJDBC { // only Java reads + as a space
		rawQuery = strings.ReplaceAll(rawQuery, "+", "%2B")
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return "", errors.New("has a % or a ; after its ?; write them as %25 and %3B")
	}
	if isJDBC {
		if !strings.Contains(address, "@") && !query.Has("user") {
			return "", fmt.Errorf("is a JDBC URL that names no user; add ?user=USER&password=${PASSWORD} to it, or write %s", databaseForm)
		}
		query.Del("sslcert") // Java's keys have another format
		query.Del("sslkey")
		query.Del("sslpassword")
	}
	if mode := sslMode(query, isJDBC); mode != "" {
		query.Set("sslmode", mode)
	}
	query.Del("ssl")
	return "postgres://" + address + "?" + strings.ReplaceAll(query.Encode(), "+", "%20"), nil
}

func sslMode(query url.Values, isJDBC bool) string {
	switch mode, ssl := query.Get("sslmode"), query.Get("ssl"); {
	case mode == "no-verify": // node-postgres
		return "require"
	case mode != "" || !query.Has("ssl") || ssl == "false" || ssl == "0":
		return mode
	case isJDBC:
		return "verify-full"
	case ssl == "true" || ssl == "1":
		return "require"
	default: // asyncpg
		return ssl
	}
}
