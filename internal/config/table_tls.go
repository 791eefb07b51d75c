package config

import (
	"cmp"
	"crypto/tls"
)

// TLS is the settings of encrypted connections.
type TLS struct {
	TLSPort                          int // 0 means none.
	TLSReplication, TLSCluster       bool
	ServerKeys, ClientKeys           KeyFiles
	CAFile, CADir                    string
	AuthClients, AuthClientsUser     string
	Protocols, Ciphers, CipherSuites string
	SessionCaching                   bool
	SessionSeconds                   int

	// Accepting and Dialling are made from the settings above and their files, while TLS is in use.
	Accepting, Dialling *tls.Config
	// TLSChanged names the first of the settings that was set since then, even if to
	// the same value: a path that is set again stands for new contents.
	TLSChanged string
}

// KeyFiles say where a certificate and its private key are.
type KeyFiles struct{ Certificate, Key, Passphrase string }

// UsesTLS reports whether any connection is to be encrypted.
func (t *TLS) UsesTLS() bool { return t.TLSPort != 0 || t.TLSReplication || t.TLSCluster }

// ReplicationTLS returns how to reach a master, or nil for plain TCP.
func (t *TLS) ReplicationTLS() *tls.Config { return t.diallingIf(t.TLSReplication) }

// ClusterTLS returns how to reach the target of MIGRATE, or nil for plain TCP.
func (t *TLS) ClusterTLS() *tls.Config { return t.diallingIf(t.TLSCluster) }

func (t *TLS) diallingIf(wanted bool) *tls.Config {
	if !wanted {
		return nil
	}
	return t.Dialling
}

var tlsSettings = notingChanges([]setting{
	{name: "tls-port", initial: "0", kind: tcpPort, field: intField(func(c *Config) *int { return &c.TLSPort }),
		help: "Port for TLS clients, on the addresses of bind; 0 means none."},
	{name: "tls-replication", initial: "no", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.TLSReplication }),
		help: "Reach the master over TLS."},
	{name: "tls-cluster", initial: "no", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.TLSCluster }),
		help: "Reach the target of MIGRATE over TLS."},
	{name: "tls-cert-file", kind: freeText, field: textField(func(c *Config) *string { return &c.ServerKeys.Certificate }),
		help: "The server's certificate, followed by any intermediate ones."},
	{name: "tls-key-file", kind: freeText, field: textField(func(c *Config) *string { return &c.ServerKeys.Key }),
		help: "The server's private key."},
	{name: "tls-key-file-pass", kind: freeText, field: textField(func(c *Config) *string { return &c.ServerKeys.Passphrase }),
		help: "Passphrase of the server's key."},
	{name: "tls-client-cert-file", kind: freeText, field: textField(func(c *Config) *string { return &c.ClientKeys.Certificate }),
		help: "Certificate for outgoing connections; empty uses the server's."},
	{name: "tls-client-key-file", kind: freeText, field: textField(func(c *Config) *string { return &c.ClientKeys.Key }),
		help: "Private key for outgoing connections."},
	{name: "tls-client-key-file-pass", kind: freeText, field: textField(func(c *Config) *string { return &c.ClientKeys.Passphrase }),
		help: "Passphrase of that key."},
	{name: "tls-ca-cert-file", kind: freeText, field: textField(func(c *Config) *string { return &c.CAFile }),
		help: "File of trusted authorities."},
	{name: "tls-ca-cert-dir", kind: freeText, field: textField(func(c *Config) *string { return &c.CADir }),
		help: "Directory of trusted authorities, under the names that `openssl rehash` gives them."},
	{name: "tls-auth-clients", initial: "yes", kind: oneOf("no", "yes", "optional"), field: textField(func(c *Config) *string { return &c.AuthClients }),
		help: "Whether a TLS client must show a certificate."},
	{name: "tls-auth-clients-user", initial: "off", kind: oneOf("CN", "off"), field: textField(func(c *Config) *string { return &c.AuthClientsUser }),
		help: "Part of a client's certificate that names its user."},
	{name: "tls-protocols", kind: freeText, field: textField(func(c *Config) *string { return &c.Protocols }),
		help: "Versions of TLS to allow; empty means TLSv1.2 and TLSv1.3."},
	{name: "tls-ciphers", kind: freeText, field: textField(func(c *Config) *string { return &c.Ciphers }),
		help: "Ciphers to allow up to TLS 1.2, in OpenSSL's notation."},
	{name: "tls-ciphersuites", kind: freeText, field: textField(func(c *Config) *string { return &c.CipherSuites }),
		help: "Ciphers to allow in TLS 1.3. A list that leaves out any of the usual three is refused."},
	{name: "tls-session-caching", initial: "yes", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.SessionCaching }),
		help: "Let clients resume TLS sessions."},
	{name: "tls-session-cache-timeout", initial: "300", kind: count, field: intField(func(c *Config) *int { return &c.SessionSeconds }),
		help: "Seconds for which a TLS session can be resumed."},
})

func notingChanges(rows []setting) []setting {
	for i, row := range rows {
		rows[i].field.set = func(c *Config, value string) {
			row.field.set(c, value)
			c.TLSChanged = cmp.Or(c.TLSChanged, row.name)
		}
	}
	return rows
}
