// Package reach connects a drill to the service, an upstream or the database, and says why it cannot.
package reach

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"
)

// Lookup takes localhost for both of its addresses. Some hosts files have only one, and a server may listen on the other.
func Lookup(ctx context.Context, host string) ([]string, error) {
	if strings.EqualFold(host, "localhost") {
		return []string{"127.0.0.1", "::1"}, nil
	}
	return net.DefaultResolver.LookupHost(ctx, host)
}

// Dialer returns a dial function that takes localhost as Lookup does. A timeout of 0 is none.
func Dialer(timeout time.Duration) func(ctx context.Context, network, address string) (net.Conn, error) {
	dial := (&net.Dialer{Timeout: timeout}).DialContext
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, _ := net.SplitHostPort(address) // dial reports a bad address
		if !strings.EqualFold(host, "localhost") {
			return dial(ctx, network, address)
		}
		conn, err := dial(ctx, network, net.JoinHostPort("127.0.0.1", port))
		if errors.Is(err, syscall.ECONNREFUSED) {
			if conn, err := dial(ctx, network, net.JoinHostPort("::1", port)); err == nil {
				return conn, nil
			}
		}
		return conn, err
	}
}

// Elsewhere returns advice if a loopback address refuses, but its port is open on the other one. It sends nothing.
func Elsewhere(ctx context.Context, host, port string) string {
	ip, other := net.ParseIP(host), "::1"
	if ip.To4() == nil {
		other = "127.0.0.1"
	}
	if !ip.IsLoopback() || answers(ctx, host, port) || !answers(ctx, other, port) {
		return ""
	}
	return fmt.Sprintf("The connection to %s was refused, but something listens on %s. Write that, or localhost, in the URL",
		net.JoinHostPort(host, port), net.JoinHostPort(other, port))
}

func answers(ctx context.Context, host, port string) bool {
	conn, err := Dialer(time.Second)(ctx, "tcp", net.JoinHostPort(host, port))
	return err == nil && conn.Close() == nil
}

// Trust adds SSL_CERT_FILE to the system's certificates. Go itself reads that variable only on some systems.
func Trust() (*tls.Config, error) {
	name := os.Getenv("SSL_CERT_FILE")
	if name == "" {
		return &tls.Config{}, nil
	}
	certificates, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("SSL_CERT_FILE: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("SSL_CERT_FILE: %s holds no certificate in PEM form", name)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// WhyNoTLS completes "the server ..." for an error of TLS. It is empty for any other.
func WhyNoTLS(err error) string {
	if wrong, ok := errors.AsType[x509.HostnameError](err); ok {
		return fmt.Sprintf("has a certificate for another name (%v). Write a host that it is for in the URL", wrong)
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok {
		return fmt.Sprintf("has a certificate that is not valid (%v). Give it a new one", invalid)
	}
	_, unknown := errors.AsType[x509.UnknownAuthorityError](err)
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unknown || unverified {
		return "has a certificate that is not trusted, such as a self-signed one. Set SSL_CERT_FILE to a file that holds it, or the certificate of its issuer"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return "does not speak TLS. Write its URL with http://"
	}
	return ""
}
