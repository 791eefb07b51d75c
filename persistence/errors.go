package persistence

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/rdb"
)

// A Damage is a place in a file that cannot be read.
type Damage struct {
	Path   string
	Offset int64
	Cause  string
	// Torn is set if it is an unfinished write at the end, which no one was told had succeeded.
	Torn bool

	inSnapshot bool
}

func (d *Damage) Error() string { return fmt.Sprintf("%s, offset %d: %s", d.Path, d.Offset, d.Cause) }

// asDamage names the file in an error from the snapshot decoder.
func asDamage(path string, err error) error {
	var bad *rdb.Error
	switch {
	case !errors.As(err, &bad):
		return err
	case bad.Unsupported:
		return fmt.Errorf("%s, offset %d: %s", path, bad.Offset, bad.Cause)
	}
	return &Damage{Path: path, Offset: bad.Offset, Cause: bad.Cause, inSnapshot: true}
}

// withRemedy adds to an error what to do about damage.
func withRemedy(err error) error {
	if damage := (*Damage)(nil); errors.As(err, &damage) && !damage.inSnapshot {
		return fmt.Errorf("%w; restore a backup, or cut the AOF there with redpoll check --fix", err)
	}
	return err
}

// A syncError means that what is on disk is unknown. Trying again can succeed
// without the data having been written, so the server must stop.
type syncError struct{ error }

func (e syncError) Unwrap() error { return e.error }

func isFatal(err error) bool { return errors.As(err, &syncError{}) }

// causeOf leaves the path out of an error, for clients.
func causeOf(err error) string {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	text := fmt.Sprint(err)
	return strings.ToUpper(text[:1]) + text[1:]
}

// writeRefusal is what a write is answered while the AOF is at fault.
func writeRefusal(err error) error {
	return engine.Error("MISCONF Errors writing to the AOF file: " + causeOf(err))
}
