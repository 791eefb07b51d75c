package tlsconf

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"hash"
	"strings"
)

var (
	errPassphrase = errors.New("the key is encrypted, and the passphrase is missing or wrong")
	errEncryption = errors.New("the key's encryption is damaged or not supported; `openssl pkcs8 -topk8 -v2 aes256` writes one that is")
)

// unlockKey returns the first private key of a PEM text, decrypted if need be.
func unlockKey(text []byte, passphrase string) ([]byte, error) {
	block, rest := pem.Decode(text)
	for block != nil && !strings.HasSuffix(block.Type, "PRIVATE KEY") {
		block, rest = pem.Decode(rest)
	}
	var err error
	switch {
	case block == nil:
		return nil, errors.New("it holds no private key in PEM form")
	case block.Type == "ENCRYPTED PRIVATE KEY":
		block.Bytes, err = decryptPKCS8(block.Bytes, passphrase)
	case block.Headers["DEK-Info"] != "":
		//nolint:staticcheck // The format is weak, but operators have keys in it.
		if block.Bytes, err = x509.DecryptPEMBlock(block, []byte(passphrase)); err != nil {
			err = errPassphrase
		}
	}
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: block.Bytes}), err
}

// The algorithms of RFC 8018, by object identifier.
const (
	oidPBES2  = "1.2.840.113549.1.5.13"
	oidPBKDF2 = "1.2.840.113549.1.5.12"
)

var keyHashes = map[string]func() hash.Hash{
	"":                    sha1.New,
	"1.2.840.113549.2.7":  sha1.New,
	"1.2.840.113549.2.9":  sha256.New,
	"1.2.840.113549.2.10": sha512.New384,
	"1.2.840.113549.2.11": sha512.New,
}

var keyCiphers = map[string]struct {
	keyBytes int
	create   func(key []byte) (cipher.Block, error)
}{
	"2.16.840.1.101.3.4.1.2":  {16, aes.NewCipher},
	"2.16.840.1.101.3.4.1.22": {24, aes.NewCipher},
	"2.16.840.1.101.3.4.1.42": {32, aes.NewCipher},
	"1.2.840.113549.3.7":      {24, des.NewTripleDESCipher},
}

func unmarshals[T any](der []byte, into *T) bool {
	_, err := asn1.Unmarshal(der, into)
	return err == nil
}

// decryptPKCS8 reads the form that OpenSSL 3 writes, which the standard library lacks.
func decryptPKCS8(der []byte, passphrase string) ([]byte, error) {
	const maxIterations = 10_000_000
	var (
		file struct {
			Scheme pkix.AlgorithmIdentifier
			Data   []byte
		}
		scheme     struct{ Derivation, Cipher pkix.AlgorithmIdentifier }
		derivation struct {
			Salt       []byte
			Iterations int
			KeyBytes   int                      `asn1:"optional"`
			Hash       pkix.AlgorithmIdentifier `asn1:"optional"`
		}
		iv []byte
	)
	if !unmarshals(der, &file) || file.Scheme.Algorithm.String() != oidPBES2 ||
		!unmarshals(file.Scheme.Parameters.FullBytes, &scheme) || scheme.Derivation.Algorithm.String() != oidPBKDF2 ||
		!unmarshals(scheme.Derivation.Parameters.FullBytes, &derivation) || !unmarshals(scheme.Cipher.Parameters.FullBytes, &iv) {
		return nil, errEncryption
	}
	newHash, kind := keyHashes[derivation.Hash.Algorithm.String()], keyCiphers[scheme.Cipher.Algorithm.String()]
	if newHash == nil || kind.create == nil || derivation.Iterations > maxIterations {
		return nil, errEncryption
	}
	key, err := pbkdf2.Key(newHash, passphrase, derivation.Salt, derivation.Iterations, kind.keyBytes)
	if err != nil {
		return nil, err
	}
	block, err := kind.create(key)
	if err != nil || len(iv) != block.BlockSize() || len(file.Data)%len(iv) != 0 {
		return nil, errEncryption
	}
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(file.Data, file.Data)
	var plain asn1.RawValue // It ends before the padding.
	if !unmarshals(file.Data, &plain) {
		return nil, errPassphrase
	}
	if _, err := x509.ParsePKCS8PrivateKey(plain.FullBytes); err != nil {
		return nil, errPassphrase
	}
	return plain.FullBytes, nil
}
