package keyspace

// Libraries are the libraries of functions, which are saved and loaded with the keys.
type Libraries interface {
	// Sources returns the text of each, in a slice that never changes.
	Sources() []string
	// Load adds one that a snapshot holds.
	Load(source string) error
	Clear()
}

// noLibraries serves a keyspace that runs no scripts.
type noLibraries struct{}

func (noLibraries) Sources() []string { return nil }
func (noLibraries) Load(string) error { return nil }
func (noLibraries) Clear()            {}

// LibrariesChanged announces a change to the libraries, as Entry.Changed does for a key.
func (ks *Keyspace) LibrariesChanged() { ks.countChangeOfAll() }
