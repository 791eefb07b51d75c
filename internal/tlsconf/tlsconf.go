// Package tlsconf turns Redis's tls-* settings, which are written for OpenSSL,
// into those of crypto/tls.
//
// Invariant: it allows no connection that the settings forbid. What crypto/tls
// cannot enforce is an error.
package tlsconf

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"github.com/redpoll/redpoll/internal/config"
)

// Load reads the files that the settings name, and fills in Accepting and Dialling.
// It reads nothing unless TLS is in use and a setting was set since the last time.
func Load(cfg *config.Config) (err error) {
	if cfg.TLSChanged == "" {
		return nil
	}
	cfg.TLSChanged, cfg.Accepting, cfg.Dialling = "", nil, nil
	if !cfg.UsesTLS() {
		return nil
	}
	common, err := algorithms(&cfg.TLS)
	if err != nil {
		return err
	}
	if common.RootCAs, err = authorities(cfg); err != nil {
		return err
	}
	own, err := keyPair(cfg, "tls", cfg.ServerKeys)
	if err != nil {
		return err
	}
	outgoing := own
	if cfg.ClientKeys.Certificate != "" || cfg.ClientKeys.Key != "" {
		if outgoing, err = keyPair(cfg, "tls-client", cfg.ClientKeys); err != nil {
			return err
		}
	}
	cfg.Accepting, cfg.Dialling = accepting(common, &cfg.TLS, own), dialling(common, outgoing)
	return nil
}

// algorithms returns what holds in both directions.
func algorithms(settings *config.TLS) (*tls.Config, error) {
	versions, err := parseProtocols(settings.Protocols)
	if err != nil {
		return nil, fmt.Errorf("tls-protocols: %w", err)
	}
	ciphers, err := parseCiphers(settings.Ciphers)
	if err != nil {
		return nil, fmt.Errorf("tls-ciphers: %w", err)
	}
	if err := checkCipherSuites(settings.CipherSuites); err != nil && slices.Contains(versions, tls.VersionTLS13) {
		return nil, fmt.Errorf("tls-ciphersuites: %w", err)
	}
	return &tls.Config{
		MinVersion: slices.Min(versions), MaxVersion: slices.Max(versions), CipherSuites: ciphers,
		DynamicRecordSizingDisabled: true, // Half a reply is of no use to a client.
		VerifyConnection: func(state tls.ConnectionState) error {
			if !slices.Contains(versions, state.Version) {
				return fmt.Errorf("tls-protocols does not allow %s", tls.VersionName(state.Version))
			}
			return nil
		},
	}, nil
}

func accepting(common *tls.Config, settings *config.TLS, own tls.Certificate) *tls.Config {
	c := common.Clone()
	c.Certificates, c.ClientCAs = []tls.Certificate{own}, common.RootCAs
	switch settings.AuthClients {
	case "no":
		c.ClientAuth = tls.NoClientCert
	case "optional":
		c.ClientAuth = tls.VerifyClientCertIfGiven
	default:
		c.ClientAuth = tls.RequireAndVerifyClientCert
	}
	c.SessionTicketsDisabled = !settings.SessionCaching || settings.SessionSeconds == 0
	expireSessions(c, time.Duration(settings.SessionSeconds)*time.Second)
	return c
}

// expireSessions writes a deadline into each ticket. Their keys belong to c, so
// no session outlives a change of the settings either.
func expireSessions(c *tls.Config, lifetime time.Duration) {
	c.WrapSession = func(state tls.ConnectionState, session *tls.SessionState) ([]byte, error) {
		deadline, err := time.Now().Add(lifetime).MarshalBinary()
		if err != nil {
			return nil, err
		}
		session.Extra = [][]byte{deadline}
		return c.EncryptTicket(state, session)
	}
	c.UnwrapSession = func(ticket []byte, state tls.ConnectionState) (*tls.SessionState, error) {
		session, err := c.DecryptTicket(ticket, state)
		var deadline time.Time
		if session == nil || len(session.Extra) != 1 || deadline.UnmarshalBinary(session.Extra[0]) != nil || time.Now().After(deadline) {
			return nil, err
		}
		return session, nil
	}
}

// dialling verifies a peer's chain but not its name, as Redis does: Sentinel and
// FAILOVER name a master by whatever address they saw it at.
func dialling(common *tls.Config, own tls.Certificate) *tls.Config {
	c := common.Clone()
	c.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &own, nil }
	c.InsecureSkipVerify = true // VerifyConnection takes its place.
	c.VerifyConnection = func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: common.RootCAs, Intermediates: x509.NewCertPool()}
		for _, certificate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(certificate)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return errors.Join(err, common.VerifyConnection(state))
	}
	return c
}

// Dial connects over TLS, or over plain TCP if settings is nil. The dialer's timeout covers the handshake.
func Dial(ctx context.Context, dialer *net.Dialer, address string, settings *tls.Config) (net.Conn, error) {
	if settings == nil {
		return dialer.DialContext(ctx, "tcp", address)
	}
	conn, err := (&tls.Dialer{NetDialer: dialer, Config: settings}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return abrupt{conn.(*tls.Conn)}, nil
}

// abrupt closes without a farewell, which could wait on a stalled peer while the engine's lock is held.
type abrupt struct{ *tls.Conn }

func (a abrupt) Close() error { return a.NetConn().Close() }
