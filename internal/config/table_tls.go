package config

// TLS is the settings of encrypted connections.
type TLS struct{}

var tlsSettings = []setting{
	{name: "tls-port", initial: "0", kind: tcpPort, only: only("0"), help: "Port for TLS clients."},
	{name: "tls-replication", initial: "no", kind: yesNo, only: only("no"), help: "Reach the master over TLS."},
	{name: "tls-cluster", initial: "no", kind: yesNo, only: only("no"), help: "Reach other nodes over TLS."},
	{name: "tls-cert-file", kind: freeText, help: "The server's certificate."},
	{name: "tls-key-file", kind: freeText, help: "The server's private key."},
	{name: "tls-key-file-pass", kind: freeText, help: "Passphrase of the server's key."},
	{name: "tls-client-cert-file", kind: freeText, help: "Certificate for outgoing connections."},
	{name: "tls-client-key-file", kind: freeText, help: "Private key for outgoing connections."},
	{name: "tls-client-key-file-pass", kind: freeText, help: "Passphrase of that key."},
	{name: "tls-ca-cert-file", kind: freeText, help: "File of trusted authorities."},
	{name: "tls-ca-cert-dir", kind: freeText, help: "Folder of trusted authorities."},
	{name: "tls-dh-params-file", kind: freeText, help: "File of Diffie-Hellman parameters."},
	{name: "tls-auth-clients", initial: "yes", kind: oneOf("no", "yes", "optional"), help: "Whether a TLS client must show a certificate."},
	{name: "tls-auth-clients-user", initial: "off", kind: oneOf("CN", "off"), help: "Part of a certificate that names the user."},
	{name: "tls-protocols", kind: freeText, help: "Versions of TLS to allow."},
	{name: "tls-ciphers", kind: freeText, help: "Ciphers to allow up to TLS 1.2."},
	{name: "tls-ciphersuites", kind: freeText, help: "Ciphers to allow in TLS 1.3."},
	{name: "tls-prefer-server-ciphers", initial: "no", kind: yesNo, help: "Choose a cipher in the server's order."},
	{name: "tls-session-caching", initial: "yes", kind: yesNo, help: "Let clients resume TLS sessions."},
	{name: "tls-session-cache-size", initial: "20480", kind: count, help: "TLS sessions to remember."},
	{name: "tls-session-cache-timeout", initial: "300", kind: count, help: "Seconds to remember a TLS session."},
}
