//go:build (linux && amd64) || kubernetes

package deploy

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"headroom/services/labkit/harness/freeport"
	"headroom/services/labkit/harness/procgroup"
	"headroom/services/labkit/harness/toolpath"
)

// A cluster is a real control plane with no node. Its controllers create pods, which pass through
// admission and then stay Pending.
type cluster struct {
	group   *procgroup.Group
	servers []*procgroup.Child
	// env replaces the whole environment, so that no program can find a cluster of the user's.
	env []string
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: test}}]
clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: apiserver.crt}}]
users: [{name: test, user: {token: %q}}]
`

// program prefers the pinned version in .tools to whichever is on PATH.
func program(t *testing.T, name string) string {
	t.Helper()
	tools, err := filepath.Abs(filepath.Join(root, ".tools", "*", "bin"))
	require.NoError(t, err)
	pinned, err := filepath.Glob(filepath.Join(tools, name))
	require.NoError(t, err)
	found := slices.Concat(pinned, toolpath.Find(name))
	require.NotEmpty(t, found, "%s is missing: run loadtest/scripts/install-tools.sh test", name)
	return found[0]
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	ports, err := freeport.Reserve(3)
	require.NoError(t, err)
	t.Cleanup(ports.Release)
	group, err := procgroup.New()
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, group.Close()) })

	dir := group.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return path
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	keyFile := write("accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	token := rand.Text()
	config := write("kubeconfig", fmt.Sprintf(kubeconfig, freeport.Addr(ports.Ports[0]), token))
	c := &cluster{group: group, env: []string{
		"KUBECONFIG=" + config, "HOME=" + dir, "TMPDIR=" + dir,
		"PATH=" + filepath.Dir(program(t, "kubectl")) + string(filepath.ListSeparator) + os.Getenv("PATH"),
	}}

	store, peer := "http://"+freeport.Addr(ports.Ports[1]), "http://"+freeport.Addr(ports.Ports[2])
	c.serve(t, "etcd", "--data-dir="+filepath.Join(dir, "etcd"),
		"--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	c.serve(t, "kube-apiserver", "--etcd-servers="+store, "--cert-dir="+dir,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+strconv.Itoa(ports.Ports[0]),
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--authorization-mode=RBAC", "--token-auth-file="+write("tokens.csv", token+",test,test,system:masters\n"),
		"--service-account-issuer=test", "--service-account-key-file="+keyFile, "--service-account-signing-key-file="+keyFile)
	c.await(t, "the API server to be ready", func() bool {
		_, err := c.run(t, "", program(t, "kubectl"), "get", "--raw=/readyz")
		return err == nil
	})
	// A quota that is recounted while a pod is being created can miss it, until the next full count.
	c.serve(t, "kube-controller-manager", "--kubeconfig="+config, "--secure-port=0", "--leader-elect=false", "--resource-quota-sync-period=2s",
		"--controllers=serviceaccount,resourcequota,deployment,replicaset,statefulset", "--kube-api-qps=200", "--kube-api-burst=200")
	return c
}

func (c *cluster) serve(t *testing.T, name string, args ...string) {
	t.Helper()
	cmd := exec.Command(program(t, name), args...)
	cmd.Env = c.env
	child, err := c.group.Spawn(name, cmd, nil)
	require.NoError(t, err)
	t.Cleanup(child.Kill)
	c.servers = append(c.servers, child)
}

// await polls until done, and gives up at once if a server ends.
func (c *cluster) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(300 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
		for _, server := range c.servers {
			select {
			case <-server.Done():
				require.NoError(t, server.ExitError())
			default:
			}
		}
	}
}

// run returns a program's output. Anything on its standard error, where the API server's warnings go, is an error.
func (c *cluster) run(t *testing.T, input, path string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.env, strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil || stderr.Len() > 0 {
		return "", fmt.Errorf("%s, %v: %s", filepath.Base(path), cmd.ProcessState, &stderr)
	}
	return stdout.String(), nil
}

func (c *cluster) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	out, err := c.run(t, "", program(t, "kubectl"), args...)
	require.NoError(t, err)
	return out
}

// list returns the objects of some kinds in a namespace, as the API server holds them.
func list[T any](t *testing.T, c *cluster, namespace, kinds string) []T {
	t.Helper()
	var answer struct{ Items []T }
	require.NoError(t, json.Unmarshal([]byte(c.kubectl(t, "-n", namespace, "get", kinds, "-o", "json")), &answer))
	return answer.Items
}
