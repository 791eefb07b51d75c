package keyspace

// SetIdleSeconds backdates the last use of a key that exists, as far as its clock reaches.
func (e *Entry) SetIdleSeconds(seconds int64) {
	e.record.touch((e.db.ks.second - uint32(min(seconds, clockMask))) & clockMask)
}
