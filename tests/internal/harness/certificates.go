package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// An Identity is a certificate and its key, in memory and in files.
type Identity struct {
	tls.Certificate
	CertFile, KeyFile string
}

// NewAuthority returns an identity that has signed itself.
func NewAuthority(t testing.TB) *Identity { return (*Identity)(nil).Issue(t, "authority") }

// Issue returns an identity that the authority has signed, and that names no host.
func (authority *Identity) Issue(t testing.TB, name string) *Identity {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	parent, signer := template, key
	if authority != nil {
		parent, signer = authority.Leaf, authority.PrivateKey.(*ecdsa.PrivateKey)
	} else {
		template.IsCA, template.BasicConstraintsValid, template.KeyUsage = true, true, x509.KeyUsageCertSign
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	require.NoError(t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)

	dir := t.TempDir()
	id := &Identity{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	require.NoError(t, os.WriteFile(id.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	require.NoError(t, os.WriteFile(id.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600))
	id.Certificate, err = tls.LoadX509KeyPair(id.CertFile, id.KeyFile)
	require.NoError(t, err)
	return id
}

// TLSSettings returns those of a server with a free TLS port, and a certificate from the authority.
func (authority *Identity) TLSSettings(t testing.TB) Settings {
	t.Helper()
	id := authority.Issue(t, "server")
	return Settings{"tls-port": FreePort(t), "tls-cert-file": id.CertFile, "tls-key-file": id.KeyFile, "tls-ca-cert-file": authority.CertFile}
}

// OverTLS returns the way to the TLS port of the settings, for a client that shows
// an identity unless that is nil, and believes any server.
func (s Settings) OverTLS(id *Identity) Server {
	config := &tls.Config{InsecureSkipVerify: true}
	if id != nil {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &id.Certificate, nil }
	}
	return Server{Network: "tcp", Address: net.JoinHostPort("127.0.0.1", s["tls-port"]), TLS: config}
}

// TLS returns what the handshake settled.
func (c *Client) TLS() tls.ConnectionState { return c.conn.(*tls.Conn).ConnectionState() }

// Served reports whether the server answers PING with PONG.
func (c *Client) Served() bool {
	if c.TryWrite(Encode(nil, "PING")) != nil {
		return false
	}
	reply, err := c.TryRead()
	return err == nil && reply.Text == "PONG"
}
