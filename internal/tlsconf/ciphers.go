package tlsconf

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var protocols = map[string]uint16{
	"tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

func parseProtocols(text string) (versions []uint16, err error) {
	for word := range strings.FieldsSeq(text) {
		version, known := protocols[strings.ToLower(word)]
		if !known {
			return nil, fmt.Errorf("%q is not one of TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3", word)
		}
		versions = append(versions, version)
	}
	if versions == nil {
		return []uint16{tls.VersionTLS12, tls.VersionTLS13}, nil
	}
	return versions, nil
}

// OpenSSL's words for groups of ciphers.
const (
	everyCipher = " DEFAULT ALL HIGH ECDH ECDHE EECDH kECDHE kEECDH "
	byRSA       = " aRSA "
	byECDSA     = " aECDSA ECDSA "
	gcm         = " AES AESGCM TLSv1.2 "
	cbc         = " AES CBC SHA SHA1 TLSv1 TLSv1.0 "
	chacha      = " CHACHA20 TLSv1.2 "
	// noCipher holds the words that match none of ours, so that excluding them asks for nothing.
	noCipher = " COMPLEMENTOFDEFAULT COMPLEMENTOFALL MEDIUM LOW EXP EXPORT EXPORT40 EXPORT56 NULL eNULL aNULL ADH AECDH " +
		"RSA kRSA DH DHE EDH kDHE kEDH kDH aDH aECDH kECDH DSS aDSS PSK aPSK kPSK kRSAPSK kDHEPSK kECDHEPSK SRP kSRP aSRP KRB5 " +
		"DES 3DES RC2 RC4 IDEA SEED CAMELLIA CAMELLIA128 CAMELLIA256 ARIA ARIA128 ARIA256 ARIAGCM AESCCM AESCCM8 " +
		"MD5 SHA256 SHA384 SSLv2 SSLv3 "
)

// A suite is one of the ciphers up to TLS 1.2 that crypto/tls holds to be safe.
type suite struct {
	id           uint16
	name, groups string
}

var suites = []suite{
	{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, "ECDHE-ECDSA-AES128-GCM-SHA256", byECDSA + gcm + "AES128 "},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, "ECDHE-ECDSA-AES256-GCM-SHA384", byECDSA + gcm + "AES256 "},
	{tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, "ECDHE-ECDSA-CHACHA20-POLY1305", byECDSA + chacha},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA, "ECDHE-ECDSA-AES128-SHA", byECDSA + cbc + "AES128 "},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA, "ECDHE-ECDSA-AES256-SHA", byECDSA + cbc + "AES256 "},
	{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, "ECDHE-RSA-AES128-GCM-SHA256", byRSA + gcm + "AES128 "},
	{tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, "ECDHE-RSA-AES256-GCM-SHA384", byRSA + gcm + "AES256 "},
	{tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256, "ECDHE-RSA-CHACHA20-POLY1305", byRSA + chacha},
	{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, "ECDHE-RSA-AES128-SHA", byRSA + cbc + "AES128 "},
	{tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA, "ECDHE-RSA-AES256-SHA", byRSA + cbc + "AES256 "},
}

func listed(list, word string) bool { return word != "" && strings.Contains(list, " "+word+" ") }

func (s suite) matches(word string) bool {
	return word == s.name || word == tls.CipherSuiteName(s.id) || listed(everyCipher+s.groups, word)
}

// understood reports whether it is certain which of our ciphers a word stands for.
func understood(word string) bool {
	namesOneCipher := strings.ContainsAny(word, "-_")
	return namesOneCipher || listed(noCipher, word) || slices.ContainsFunc(suites, func(s suite) bool { return s.matches(word) })
}

// parseCiphers reads OpenSSL's notation, in which terms add ciphers, take them away (-) or bar them
// for good (!), and words joined by + must all match. Terms that only set the order are passed over.
func parseCiphers(text string) (ids []uint16, err error) {
	allowed, barred := map[uint16]bool{}, map[uint16]bool{}
	for _, term := range strings.FieldsFunc(cmp.Or(text, "DEFAULT"), func(r rune) bool { return strings.ContainsRune(":,; ", r) }) {
		if term[0] == '+' || listed(" @STRENGTH @SECLEVEL=0 @SECLEVEL=1 ", term) {
			continue
		}
		words := strings.Split(strings.TrimLeft(term, "!-"), "+")
		if slices.ContainsFunc(words, func(word string) bool { return !understood(word) }) {
			return nil, fmt.Errorf("%q is not supported", term)
		}
		for _, s := range suites {
			if !slices.ContainsFunc(words, func(word string) bool { return !s.matches(word) }) {
				allowed[s.id], barred[s.id] = term[0] != '-', barred[s.id] || term[0] == '!'
			}
		}
	}
	for _, s := range suites {
		if allowed[s.id] && !barred[s.id] {
			ids = append(ids, s.id)
		}
	}
	if ids == nil {
		return nil, errors.New("it allows none of the supported ciphers, which are ECDHE with AES-GCM, ChaCha20 or AES-CBC-SHA")
	}
	return ids, nil
}

// checkCipherSuites refuses any narrowing, since crypto/tls offers no choice in TLS 1.3.
func checkCipherSuites(text string) error {
	names := strings.FieldsFunc(text, func(r rune) bool { return r == ':' || r == ' ' })
	for _, id := range []uint16{tls.TLS_AES_128_GCM_SHA256, tls.TLS_AES_256_GCM_SHA384, tls.TLS_CHACHA20_POLY1305_SHA256} {
		if name := tls.CipherSuiteName(id); text != "" && !slices.Contains(names, name) {
			return fmt.Errorf("%s cannot be turned off in TLS 1.3: remove the setting, or set tls-protocols to TLSv1.2 and choose with tls-ciphers", name)
		}
	}
	return nil
}
