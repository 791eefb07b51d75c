package tlsconf

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/redpoll/redpoll/internal/config"
)

// readFile refuses what could hold the server up, such as a pipe.
func readFile(path string) ([]byte, error) {
	const maxBytes = 16 << 20
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil, fmt.Errorf("%s is not a regular file of at most 16 MiB", path)
	}
	return os.ReadFile(path)
}

// keyPair reads the files of the settings whose names start with prefix.
func keyPair(cfg *config.Config, prefix string, files config.KeyFiles) (pair tls.Certificate, err error) {
	if files.Certificate == "" || files.Key == "" {
		return pair, fmt.Errorf("%s-cert-file and %[1]s-key-file must both be set", prefix)
	}
	chain, err := addCertificates(x509.NewCertPool(), cfg.Path(files.Certificate))
	if err != nil {
		return pair, fmt.Errorf("%s-cert-file: %w", prefix, err)
	}
	key, err := readFile(cfg.Path(files.Key))
	if err == nil {
		key, err = unlockKey(key, files.Passphrase)
	}
	if err == nil {
		pair, err = tls.X509KeyPair(chain, key)
	}
	if err != nil {
		return pair, fmt.Errorf("%s-key-file: %w", prefix, err)
	}
	return pair, nil
}

// addCertificates returns the text of a file, which must hold at least one.
func addCertificates(pool *x509.CertPool, path string) ([]byte, error) {
	text, err := readFile(path)
	if err == nil && !pool.AppendCertsFromPEM(text) {
		err = fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return text, err
}

// hashedName is the only kind of name that OpenSSL trusts in a directory.
var hashedName = regexp.MustCompile(`^[0-9a-f]{8}\.[0-9]+$`)

// authorities never returns a nil pool, which would stand for the system's.
func authorities(cfg *config.Config) (*x509.CertPool, error) {
	var paths []string
	if cfg.CAFile != "" {
		paths = append(paths, cfg.Path(cfg.CAFile))
	}
	if cfg.CADir != "" {
		dir := cfg.Path(cfg.CADir)
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, fmt.Errorf("tls-ca-cert-dir: %w", err)
		}
		for _, entry := range entries {
			if hashedName.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	if len(paths) == 0 && (cfg.AuthClients != "no" || cfg.TLSReplication || cfg.TLSCluster) {
		return nil, errors.New("tls-auth-clients, tls-replication and tls-cluster need an authority: " +
			"set tls-ca-cert-file, or tls-ca-cert-dir to a directory prepared by `openssl rehash`")
	}
	pool := x509.NewCertPool()
	for _, path := range paths {
		if _, err := addCertificates(pool, path); err != nil {
			return nil, fmt.Errorf("tls-ca-cert-file or tls-ca-cert-dir: %w", err)
		}
	}
	return pool, nil
}
