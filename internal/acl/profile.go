package acl

import (
	"crypto/sha256"
	"crypto/subtle"
	"slices"
)

type digest = [sha256.Size]byte

// A profile is all that rules say of a user.
type profile struct {
	enabled, noPassword bool
	// skipsSanitising is only shown, since RESTORE checks every payload.
	skipsSanitising bool
	passwords       []digest
	// selectors starts with the one that rules outside brackets are about.
	selectors []*selector
}

// clone shares the selectors in brackets, which no rule changes.
func (p *profile) clone() *profile {
	c := *p
	c.passwords, c.selectors = slices.Clone(p.passwords), slices.Clone(p.selectors)
	c.selectors[0] = p.selectors[0].clone()
	return &c
}

// requiring returns a copy that has only one password, or needs none if that is empty.
func (p *profile) requiring(password string) *profile {
	c := p.clone()
	if c.passwords, c.noPassword = nil, password == ""; !c.noPassword {
		c.passwords = []digest{sha256.Sum256([]byte(password))}
	}
	return c
}

func (p *profile) accepts(password []byte) bool {
	given := sha256.Sum256(password)
	return p.noPassword || slices.ContainsFunc(p.passwords, func(d digest) bool { return subtle.ConstantTimeCompare(d[:], given[:]) == 1 })
}
