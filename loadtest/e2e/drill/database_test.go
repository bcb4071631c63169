package drill

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"headroom/loadtest/internal/stack/stacktest"
	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/localpg"
	"headroom/services/labkit/harness/localpg/pgtest"
)

// emptyDatabase is on a server of its own if the case may fill it, or counts its free connections.
func (s shop) emptyDatabase(t *testing.T) string {
	if !s.relay && !s.ownServer && !s.tls {
		return pgtest.URL(t)
	}
	group := newGroup(t)
	dir := filepath.Join(group.TempDir(), "postgres")
	cluster, err := localpg.Init(t.Context(), group, localpg.Options{Dir: dir, Scratch: true})
	require.NoError(t, err)
	parameters := []string{"--max_connections=100"} // PostgreSQL's default
	if s.tls {
		writeCertificate(t, filepath.Join(dir, "data"))
		parameters = append(parameters, "--ssl=on")
	}
	server, err := cluster.Start(t.Context(), reservePort(t), nil, parameters...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Stop()) })
	require.NoError(t, server.CreateDatabase(t.Context(), "shop"))
	if s.tls {
		return strings.Replace(server.URL("shop"), "sslmode=disable", "sslmode=require", 1)
	}
	return server.URL("shop")
}

// writeCertificate puts a self-signed certificate where PostgreSQL looks for one.
func writeCertificate(t *testing.T, data string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	template.Subject.CommonName = "shop"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	// Under root, the server runs as another user.
	var owner syscall.Stat_t
	require.NoError(t, syscall.Stat(data, &owner))
	for name, block := range map[string]*pem.Block{"server.crt": {Type: "CERTIFICATE", Bytes: certificate}, "server.key": {Type: "PRIVATE KEY", Bytes: private}} {
		require.NoError(t, os.WriteFile(filepath.Join(data, name), pem.EncodeToMemory(block), 0o600))
		require.NoError(t, os.Chown(filepath.Join(data, name), int(owner.Uid), -1))
	}
}

// connect gives the database's URL for the service. With a relay, the drill stands by until started is called.
func (s shop) connect(t *testing.T, drilled subject, on ports) (database string, started func()) {
	database = drilled.secrets["SHOP_DATABASE"]
	if !s.relay {
		return database, func() {}
	}
	return throughRelay(t, database, on.relay), standBy(t, drilled)
}

func throughRelay(t *testing.T, database string, port int) string {
	address, err := url.Parse(database)
	require.NoError(t, err)
	address.Host = freeport.Addr(port)
	return address.String()
}

// standBy returns once the relay listens. end is Ctrl-C.
func standBy(t *testing.T, drilled subject) (end func()) {
	file := filepath.Join(t.TempDir(), "drill.yaml")
	require.NoError(t, os.WriteFile(file, []byte(drilled.file), 0o600))
	log, err := os.Create(filepath.Join(t.ArtifactDir(), "stand-by.log"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() })

	cmd := exec.Command(filepath.Join(stacktest.Programs(t), "lab"), "drill", file, "--stand-by")
	cmd.Env = os.Environ()
	for name, value := range drilled.secrets {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	running, err := newGroup(t).Spawn("the stand-by", cmd, log)
	require.NoError(t, err)
	for patience := time.After(time.Minute); ; {
		said, err := os.ReadFile(log.Name())
		require.NoError(t, err)
		if strings.Contains(string(said), "Relaying the database on") {
			break
		}
		select {
		case <-running.Done():
			require.FailNow(t, "the stand-by ended", "%v", running.ExitError())
		case <-patience:
			require.FailNow(t, "the stand-by runs no relay", "%s", said)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return func() {
		_ = running.Stop(os.Interrupt, time.Minute) // an interrupted program's exit code is not 0
	}
}

func goShop(t *testing.T, _ int) []string {
	program := filepath.Join(t.TempDir(), "goshop")
	said, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, "./goshop").CombinedOutput()
	require.NoError(t, err, "%s", said)
	return []string{program}
}
