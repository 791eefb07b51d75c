package rdb

import "errors"

// Errors of RestoreLibraries, besides ErrFooter and an *Error.
var (
	ErrEarlyLibrary = errors.New("the library is in the form of a release candidate")
	ErrNotLibrary   = errors.New("the payload holds something other than libraries")
)

func (e *Encoder) libraries(sources []string) {
	for _, source := range sources {
		e.bytes = append(e.bytes, opFunction)
		e.text([]byte(source))
	}
}

// DumpLibraries returns the payload of FUNCTION DUMP.
func DumpLibraries(sources []string) []byte {
	var e Encoder
	e.libraries(sources)
	return sealPayload(e.bytes, functionsVersion)
}

// RestoreLibraries returns the sources in such a payload.
func RestoreLibraries(payload []byte) (sources []string, err error) {
	d, err := openPayload(payload)
	if err != nil {
		return nil, err
	}
	for d.err == nil && d.remaining() > 0 {
		switch d.byte() {
		case opFunction:
			sources = append(sources, string(d.text()))
		case opEarlyFunction:
			return nil, ErrEarlyLibrary
		default:
			return nil, ErrNotLibrary
		}
	}
	return sources, d.err
}

func (l *loader) readLibrary(start int64) {
	if source := string(l.text()); l.err == nil {
		if err := l.ks.Libraries.Load(source); err != nil {
			l.failAt(start, "a function library does not load: "+err.Error())
		}
	}
}
