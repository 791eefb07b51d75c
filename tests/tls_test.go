package tests

import (
	"crypto/tls"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/server"
	"github.com/redpoll/redpoll/tests/internal/harness"
)

// A secured is Redpoll with a TLS port, and a plain connection to it.
type secured struct {
	*harness.Client
	plain, tls harness.Server
	authority  *harness.Identity
	settings   harness.Settings
}

func startSecured(t *testing.T, settings harness.Settings) *secured {
	t.Helper()
	s := &secured{authority: harness.NewAuthority(t)}
	s.settings = s.authority.TLSSettings(t).With(settings)
	s.plain, s.tls = harness.StartRedpoll(t, harness.Config{Settings: s.settings}), s.settings.OverTLS(s.authority.Issue(t, "alice"))
	s.Client = s.plain.Dial(t)
	return s
}

func tlsRefusal(setting string) string {
	return "(error) ERR CONFIG SET failed (possibly related to argument '" + setting + "') - Unable to update TLS configuration. Check server logs."
}

func TestTLSCarriesAnySize(t *testing.T) {
	s := startSecured(t, harness.Settings{"event-loops": "2"})
	c := s.tls.Dial(t)
	for _, size := range []int{0, 1, 16<<10 - 40, 16 << 10, 48 << 10, 64 << 10, 128<<10 + 1, 8 << 20} {
		value := strings.Repeat("0123456", size/7+1)[:size]
		c.Must("SET", "k", value)
		require.True(t, c.Must("GET", "k").Text == value, "%d bytes", size)
	}

	// All of this is sent before any is read, and the last of it after the server has chosen to close.
	const increments = 50_000
	c.Write([]byte("GET k\r\n" + strings.Repeat("INCR n\r\n", increments) + "GET k\r\nQUIT\r\n"))
	assert.Len(t, c.Read().Text, 8<<20)
	for i := range increments {
		require.Equal(t, strconv.Itoa(i+1), c.Read().Text)
	}
	assert.Len(t, c.Read().Text, 8<<20)
	c.ExpectNext("OK")
	c.ExpectClosed()

	waiter := s.tls.Dial(t)
	waiter.Send("BLPOP", "jobs", "0")
	s.WaitBlocked(1)
	waiter.Close()
	s.WaitBlocked(0)
}

// A corked connection holds back what is written until it has to read.
type corked struct {
	net.Conn
	held  []byte
	piece int // bytes to a write
}

func (c *corked) Write(p []byte) (int, error) {
	c.held = append(c.held, p...)
	return len(p), nil
}

func (c *corked) Read(p []byte) (int, error) {
	for len(c.held) > 0 {
		n, err := c.Conn.Write(c.held[:min(len(c.held), c.piece)])
		if err != nil {
			return 0, err
		}
		c.held = c.held[n:]
	}
	return c.Conn.Read(p)
}

func TestTLSRecordsMayBeJoinedOrCut(t *testing.T) {
	s := startSecured(t, nil)
	for _, piece := range []int{1, 7, 1 << 20} {
		socket, err := net.Dial("tcp", s.tls.Address)
		require.NoError(t, err)
		require.NoError(t, socket.SetDeadline(time.Now().Add(harness.Patience)))
		conn := tls.Client(&corked{Conn: socket, piece: piece}, s.tls.TLS)
		_, err = conn.Write([]byte("PING\r\n"))
		require.NoError(t, err)
		reply := make([]byte, 7)
		_, err = io.ReadFull(conn, reply)
		require.NoError(t, err)
		assert.Equal(t, "+PONG\r\n", string(reply))

		// What is not TLS ends the connection, and runs nothing.
		_, err = socket.Write([]byte("SET planted 1\r\n"))
		require.NoError(t, err)
		_, err = conn.Read(reply)
		assert.ErrorContains(t, err, "remote error")
		require.NoError(t, socket.Close())
	}
	assert.False(t, harness.Server{Network: "tcp", Address: s.tls.Address}.Dial(t).Served())
	s.Expect("(integer) 0", "DBSIZE")
}

func TestTLSClientCertificates(t *testing.T) {
	s := startSecured(t, nil)
	anonymous, stranger := s.settings.OverTLS(nil), s.settings.OverTLS(harness.NewAuthority(t).Issue(t, "alice"))
	for mode, want := range map[string][3]bool{"yes": {true, false, false}, "optional": {true, true, false}, "no": {true, true, true}} {
		s.Must("CONFIG", "SET", "tls-auth-clients", mode)
		assert.Equal(t, want, [3]bool{s.tls.Dial(t).Served(), anonymous.Dial(t).Served(), stranger.Dial(t).Served()}, mode)
	}

	dir := t.TempDir()
	require.NoError(t, os.Link(s.authority.CertFile, filepath.Join(dir, "unhashed.pem")))
	change := []string{"CONFIG", "SET", "tls-ca-cert-dir", dir, "tls-ca-cert-file", "", "tls-auth-clients", "yes"}
	s.Expect(tlsRefusal("tls-ca-cert-dir"), change...)
	require.NoError(t, os.Link(s.authority.CertFile, filepath.Join(dir, "0123abcd.0")))
	s.Must(change...)
	assert.True(t, s.tls.Dial(t).Served())
	assert.False(t, stranger.Dial(t).Served())
}

func TestTLSCertificateIsReplacedWhileRunning(t *testing.T) {
	s := startSecured(t, nil)
	shown := func() string {
		c := s.tls.Dial(t)
		require.True(t, c.Served())
		return c.TLS().PeerCertificates[0].Subject.CommonName
	}
	before, renewed := s.tls.Dial(t), s.authority.Issue(t, "renewed")
	require.True(t, before.Served())
	reload := []string{"CONFIG", "SET", "timeout", "77", "tls-cert-file", s.settings["tls-cert-file"]}

	require.NoError(t, os.Rename(renewed.CertFile, s.settings["tls-cert-file"]))
	s.Expect(tlsRefusal("tls-cert-file"), reload...)
	s.Expect(`["timeout", "0"]`, "CONFIG", "GET", "timeout")
	s.Must("CONFIG", "SET", "timeout", "99")
	assert.Equal(t, "server", shown(), "the key does not match yet")

	require.NoError(t, os.Rename(renewed.KeyFile, s.settings["tls-key-file"]))
	s.Must(reload...)
	assert.Equal(t, "renewed", shown())
	assert.True(t, before.Served())
}

func TestTLSVersionsAndCiphers(t *testing.T) {
	s := startSecured(t, nil)
	served := func(version uint16, ciphers ...uint16) bool {
		client := s.tls
		client.TLS = client.TLS.Clone()
		client.TLS.MinVersion, client.TLS.MaxVersion, client.TLS.CipherSuites = version, version, ciphers
		return client.Dial(t).Served()
	}
	for protocols, want := range map[string][3]bool{
		"": {false, true, true}, "TLSv1.2": {false, true, false}, "tlsv1.3": {false, false, true}, "TLSv1.1 TLSv1.3": {true, false, true},
	} {
		s.Must("CONFIG", "SET", "tls-protocols", protocols)
		assert.Equal(t, want, [3]bool{served(tls.VersionTLS11), served(tls.VersionTLS12), served(tls.VersionTLS13)}, protocols)
	}
	s.Must("CONFIG", "SET", "tls-protocols", "")
	for setting, value := range map[string]string{
		"tls-protocols": "SSLv3", "tls-ciphers": "AES128-SHA", "tls-ciphersuites": "TLS_AES_256_GCM_SHA384", "tls-key-file": t.TempDir(),
	} {
		s.Expect(tlsRefusal(setting), "CONFIG", "SET", setting, value)
	}
	s.Must("CONFIG", "SET", "tls-protocols", "TLSv1.2", "tls-ciphersuites", "TLS_AES_256_GCM_SHA384")
	for ciphers, want := range map[string][3]bool{
		"DEFAULT:!MEDIUM":                          {true, true, true},
		"EECDH+AESGCM:!aNULL":                      {true, true, false},
		"HIGH:!AES128:AES128:@STRENGTH":            {false, true, true},
		"ALL:-AES:AES128":                          {true, false, false},
		"ECDHE-ECDSA-AES256-GCM-SHA384,AES256-SHA": {false, true, false},
	} {
		s.Must("CONFIG", "SET", "tls-ciphers", ciphers)
		assert.Equal(t, want, [3]bool{
			served(tls.VersionTLS12, tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256),
			served(tls.VersionTLS12, tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384),
			served(tls.VersionTLS12, tls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA),
		}, ciphers)
	}
	for _, ciphers := range []string{"HIGH:!UNHEARD", "DEFAULT:@SECLEVEL=3", "!"} {
		s.Expect(tlsRefusal("tls-ciphers"), "CONFIG", "SET", "tls-ciphers", ciphers)
	}
}

func TestTLSSessions(t *testing.T) {
	t.Parallel()
	s := startSecured(t, nil)
	s.tls.TLS.ClientSessionCache, s.tls.TLS.ServerName = tls.NewLRUClientSessionCache(1), "server"
	resumed := func() bool {
		c := s.tls.Dial(t)
		require.True(t, c.Served())
		return c.TLS().DidResume
	}
	assert.Equal(t, []bool{false, true}, []bool{resumed(), resumed()})
	s.Must("CONFIG", "SET", "tls-session-cache-timeout", "60")
	assert.Equal(t, []bool{false, true}, []bool{resumed(), resumed()}, "a change ends the sessions")
	s.Must("CONFIG", "SET", "tls-session-cache-timeout", "1")
	resumed()
	time.Sleep(1001 * time.Millisecond) // Certificates and sessions go by the real clock.
	assert.False(t, resumed())
	s.Must("CONFIG", "SET", "tls-session-cache-timeout", "60", "tls-session-caching", "no")
	assert.Equal(t, []bool{false, false}, []bool{resumed(), resumed()})
}

func TestTLSKeysThatOpenSSLEncrypted(t *testing.T) {
	openssl, err := exec.LookPath("openssl")
	if err != nil {
		t.Skip("this test needs openssl")
	}
	s := startSecured(t, nil)
	for _, form := range []string{"pkcs8 -topk8 -v2 aes256", "pkcs8 -topk8 -v2 des3 -v2prf hmacWithSHA1", "ec -aes128"} {
		locked := filepath.Join(t.TempDir(), "key")
		code, output := harness.Run(t, openssl, append(strings.Fields(form), "-in", s.settings["tls-key-file"], "-out", locked, "-passout", "pass:secret")...)
		require.Zero(t, code, output)
		for _, wrong := range []string{"", "secre"} {
			s.Expect(tlsRefusal("tls-key-file"), "CONFIG", "SET", "tls-key-file", locked, "tls-key-file-pass", wrong)
		}
		s.Must("CONFIG", "SET", "tls-key-file", locked, "tls-key-file-pass", "secret")
		assert.True(t, s.tls.Dial(t).Served(), form)
	}
}

func TestTLSHandshakeHoldsAPlaceAndStallsNobody(t *testing.T) {
	s := startSecured(t, harness.Settings{"maxclients": "3"})
	require.True(t, s.Served())
	// A client that is asked for its certificate knows that the server has begun.
	asked, release := make(chan struct{}), make(chan struct{})
	slow := s.tls
	slow.TLS = &tls.Config{InsecureSkipVerify: true, GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		close(asked)
		<-release
		return &tls.Certificate{}, nil
	}}
	c, served := slow.Dial(t), make(chan bool)
	go func() { served <- c.Served() }()
	<-asked

	assert.True(t, s.tls.Dial(t).Served())
	assert.False(t, s.tls.Dial(t).Served())
	s.plain.Dial(t).ExpectNext("(error) ERR max number of clients reached")
	assert.Equal(t, "2", s.Info("rejected_connections"))
	close(release)
	assert.False(t, <-served)
	harness.WaitFor(t, "the place to be free", func() bool { return s.tls.Dial(t).Served() })
}

func TestTLSOnly(t *testing.T) {
	authority := harness.NewAuthority(t)
	settings := authority.TLSSettings(t).With(harness.Settings{"port": "0"})
	for setting, problem := range map[string]string{"tls-cert-file": "must both be set", "tls-ca-cert-file": "need an authority"} {
		_, err := server.New(server.Options{Settings: settings.With(harness.Settings{setting: ""})})
		assert.ErrorContains(t, err, problem)
	}
	s, err := server.New(server.Options{Settings: settings})
	require.NoError(t, err)
	secure := settings.OverTLS(authority.Issue(t, "alice"))
	assert.Equal(t, secure.Address, s.Addr().String())
	silent, c := harness.Server{Network: "tcp", Address: secure.Address}.Dial(t), secure.Dial(t)
	assert.True(t, c.Served())
	require.NoError(t, s.Close())
	silent.ExpectClosed()
	c.ExpectClosed()
}

func TestTLSReplication(t *testing.T) {
	eachMix(t, func(t *testing.T, masterProgram, replicaProgram harness.Program) {
		authority := harness.NewAuthority(t)
		own := authority.Issue(t, "replica")
		masterSettings := authority.TLSSettings(t)
		replicaSettings := authority.TLSSettings(t).With(harness.Settings{"tls-replication": "yes", "tls-client-cert-file": own.CertFile, "tls-client-key-file": own.KeyFile})
		master, replica := anyMember(t, masterProgram, masterSettings), anyMember(t, replicaProgram, replicaSettings)
		master.Must("SET", "before", strings.Repeat("b", 1<<20))
		replica.pointAt(masterSettings.OverTLS(nil).Address)
		replica.awaitInfo("master_link_status:up")
		master.awaitInfo(",port=" + replicaSettings["tls-port"] + ",state=online")
		master.Must("SET", "after", strings.Repeat("a", 1<<20))
		master.requireCopies(replica)
	})
}

func TestTLSReplicaVerifiesItsMaster(t *testing.T) {
	master := startSecured(t, harness.Settings{"tls-auth-clients": "no"})
	replica := embedMember(t, harness.Config{Settings: harness.NewAuthority(t).TLSSettings(t).With(harness.Settings{"tls-replication": "yes"})})
	replica.pointAt(master.tls.Address)
	replica.awaitInfo("unknown authority")
	replica.Must("CONFIG", "SET", "tls-ca-cert-file", master.authority.CertFile)
	replica.awaitInfo("master_link_status:up")
}

func TestTLSCertificateNamesTheUser(t *testing.T) {
	s := startSecured(t, nil)
	s.Must("ACL", "SETUSER", "alice", "on", "+@all")
	s.tls.Dial(t).Expect(`"default"`, "ACL", "WHOAMI")
	s.Must("CONFIG", "SET", "tls-auth-clients-user", "CN")
	s.tls.Dial(t).Expect(`"alice"`, "ACL", "WHOAMI")
	s.settings.OverTLS(s.authority.Issue(t, "bob")).Dial(t).Expect(`"default"`, "ACL", "WHOAMI")
	s.Must("CONFIG", "SET", "tls-auth-clients", "no")
	s.tls.Dial(t).Expect(`"default"`, "ACL", "WHOAMI")
}

func TestTLSMigrate(t *testing.T) {
	target := startSecured(t, nil)
	source := harness.StartRedpoll(t, harness.Config{Settings: target.settings.With(harness.Settings{"tls-port": "0", "tls-cluster": "yes"})}).Dial(t)
	source.Must("SET", "k", "v")
	source.Expect("OK", "MIGRATE", "127.0.0.1", target.settings["tls-port"], "k", "0", "30000")
	target.Expect(`"v"`, "GET", "k")
}
