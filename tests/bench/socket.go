//go:build linux

package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"
)

// patience bounds every wait for a server.
const patience = time.Minute

// A socket stays out of Go's poller, whose goroutine switches would make the load
// cost more than the server that it measures.
type socket struct {
	net.Conn // nil: crypto/tls wants the type, and calls only Read and Write
	fd       int
	flags    int // for reading
}

func connect(port int) (*socket, error) {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	s, timeout := &socket{fd: fd}, syscall.NsecToTimeval(int64(patience))
	if err := errors.Join(
		syscall.Connect(fd, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}),
		syscall.SetsockoptInt(fd, syscall.IPPROTO_TCP, syscall.TCP_NODELAY, 1),
		syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &timeout),
		syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &timeout),
		// Closing by reset leaves no port in TIME_WAIT, of which there would be too many.
		syscall.SetsockoptLinger(fd, syscall.SOL_SOCKET, syscall.SO_LINGER, &syscall.Linger{Onoff: 1}),
	); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *socket) Read(b []byte) (int, error) {
	for {
		n, _, err := syscall.Recvfrom(s.fd, b, s.flags)
		switch {
		case err == nil && n == 0:
			return 0, io.EOF
		case !errors.Is(err, syscall.EINTR):
			return max(n, 0), err
		}
	}
}

func (s *socket) Write(b []byte) (written int, err error) {
	for written < len(b) {
		n, err := syscall.Write(s.fd, b[written:])
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return written, err
		}
		written += max(n, 0)
	}
	return written, nil
}

func (s *socket) close() { _ = syscall.Close(s.fd) }

// writeIdentity writes a key and its self-signed certificate, and returns settings that trust it.
func writeIdentity(path string) (*tls.Config, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	claims := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(24 * time.Hour)}
	claims.Subject.CommonName = "localhost"
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, claims, claims, key.Public(), key)
	secret, secretErr := x509.MarshalPKCS8PrivateKey(key)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...)
	trust := &tls.Config{ServerName: "localhost", RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM(text)
	return trust, errors.Join(certificateErr, secretErr, os.WriteFile(path, text, 0o600))
}
