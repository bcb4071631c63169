package file

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These tests only read text. Their other hosts are names and addresses that are reserved for examples.

// withAddress puts an address under one key of the sample.
func withAddress(key, address string) string {
	from := map[string]string{
		"database": "database: postgres://app@127.0.0.1/shop", "health": "health: http://127.0.0.1:8080/health",
		"listen": `listen: "127.0.0.1:9100"`, "upstream": `reply: {status: 200, body: "{}"}`, "url": `url: "http://127.0.0.1:8080/buy"`,
	}[key]
	return strings.Replace(sampleDrill, from, key+": '"+address+"'", 1)
}

func TestAnotherHostMustBeAllowedByName(t *testing.T) {
	otherURLs := map[string]string{
		"http://shop.example/": "SHOP.example", "https://127.0.0.1@shop.example": "shop.example", "http://localhost:80@shop.example": "shop.example",
		"http://127.0.0.1.example": "127.0.0.1.example", "http://localhost.example": "localhost.example", "http://shop.example?@localhost": "shop.example",
		"http://192.0.2.1:8080": "192.0.2.1", "http://0.0.0.0:8080": "0.0.0.0", "http://[2001:db8::1]": "[2001:DB8:0::1]", "http://[::ffff:192.0.2.1]": "192.0.2.1",
	}
	for key, addresses := range map[string]map[string]string{
		"url": otherURLs, "health": otherURLs, "upstream": otherURLs,
		"listen": {":9100": "0.0.0.0", "0.0.0.0:9100": "0.0.0.0", "[::]:9100": "::", "192.0.2.1:9100": "192.0.2.1"},
		"database": {
			"postgres://localhost@db.example/shop": "db.example", "postgresql://[2001:db8::1]:5432/shop": "2001:db8::1",
			"postgres://localhost/shop?host=db.example": "db.example", "postgres:///shop?%68ost=db.example": "db.example",
			"host=localhost host=db.example": "db.example", "postgresql+psycopg://db.example": "db.example",
			"postgres://localhost?hostaddr=192.0.2.1": "192.0.2.1", "jdbc:postgresql://db.example/shop?user=app": "db.example",
		},
	} {
		for address, host := range addresses {
			_, err := Parse("d.yaml", withAddress(key, address), Options{AllowedHosts: []string{"other.example"}})
			assert.ErrorContains(t, err, "--allow-host", "%s: %s", key, address)
			_, err = Parse("d.yaml", withAddress(key, address), Options{AllowedHosts: []string{"other.example", host}})
			assert.NoError(t, err, "%s: %s", key, address)
		}
	}
}

func TestLoopbackNeedsNoFlag(t *testing.T) {
	for key, addresses := range map[string]string{
		"url":      "http://LOCALHOST https://127.0.0.2:8443 http://[::1]:8080/{{fresh}} http://shop.example@localhost",
		"listen":   "localhost:9100 [::1]:9100",
		"database": "postgres://localhost postgres://[::1]/shop postgres:///shop?host=/tmp postgres://%2Ftmp/shop postgres://localhost/shop?user=a@b",
	} {
		for address := range strings.FieldsSeq(addresses) {
			_, err := Parse("d.yaml", withAddress(key, address), Options{})
			assert.NoError(t, err, address)
		}
	}
}

func TestSomeAddressesAreRefusedWhateverIsAllowed(t *testing.T) {
	for _, c := range [][3]string{
		{"url", "http://{{fresh}}.shop.example/", "in the path or the query"},
		{"url", "http://localhost:{{fresh}}/", "in the path or the query"},
		{"url", `http://localhost\@shop.example/`, "must be a URL"},
		{"url", "ftp://localhost/", "must be a URL"},
		{"url", "http://localhost:9100/buy", "own listener for payment"},
		{"upstream", "http://localhost:09100", "own listener for payment"},
		{"upstream", "http://0.0.0.0:9100", "own listener for payment"},
		{"listen", "127.0.0.1:0", "a port from 1 to 65535"},
		{"listen", "9100", "a host and a port"},
		{"database", "postgres://localhost,shop.example:5432", "exactly one host"},
		{"database", "postgres://localhost%2Cshop.example", "exactly one host"},
		{"database", "postgres:///shop?host=/tmp,shop.example", "exactly one host"},
		{"database", "postgres://localhost?hostaddr=127.0.0.1,192.0.2.1", "one IP address"},
		{"database", "postgres://localhost/shop?sslrootcert=missing.pem", "missing.pem: no such file"},
		{"database", "mysql://localhost/shop?host=localhost", "must be a PostgreSQL URL"},
		{"database", "localhost", "must be a PostgreSQL URL"},
	} {
		_, err := Parse("d.yaml", withAddress(c[0], c[1]), Options{AllowedHosts: []string{"shop.example", "0.0.0.0"}})
		assert.ErrorContains(t, err, c[2], c[1])
	}
	for _, host := range []string{"", "*", "shop.example:80", "http://shop.example"} {
		_, err := Parse("d.yaml", sampleDrill, Options{AllowedHosts: []string{host}})
		assert.ErrorContains(t, err, "--allow-host takes one host name")
	}
}
