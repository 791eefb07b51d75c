package keyspace

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/resp"
)

// Each view reads a key that does not exist as an empty value of its kind, and
// creates it with that kind on the first write. With an error comes a value
// whose Len is 0.

// ErrWrongType is what a view returns for a key of another kind.
const ErrWrongType resp.Error = "WRONGTYPE Operation against a key holding the wrong kind of value"

func (e *Entry) expect(kind Kind) error {
	if !e.Exists() {
		e.kind = kind
	} else if e.kind != kind {
		return ErrWrongType
	}
	return nil
}

// Text returns the key's string, as Bytes does.
func (e *Entry) Text() ([]byte, error) {
	if err := e.expect(String); err != nil {
		return nil, err
	}
	return e.Bytes(), nil
}

// List returns the key's list.
func (e *Entry) List() (l datatypes.List, err error) {
	if err = e.expect(List); err == nil {
		l.Open(e.db.ks.Store, e)
	}
	return l, err
}

// Hash returns the key's hash.
func (e *Entry) Hash() (h datatypes.Hash, err error) {
	if err = e.expect(Hash); err == nil {
		e.openHash(&h)
	}
	return h, err
}

// Set returns the key's set.
func (e *Entry) Set() (s datatypes.Set, err error) {
	if err = e.expect(Set); err == nil {
		s.Open(e.db.ks.Store, e)
	}
	return s, err
}

// SortedSet returns the key's sorted set.
func (e *Entry) SortedSet() (z datatypes.SortedSet, err error) {
	if err = e.expect(SortedSet); err == nil {
		z.Open(e.db.ks.Store, e)
	}
	return z, err
}
