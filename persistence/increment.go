package persistence

import (
	"bytes"
	"errors"
	"math/rand/v2"
)

// An increment is the file that the log is appended to.
type increment struct {
	part part
	file File
	// size counts whole writes only, so one that failed is retried over its own remains.
	size, synced int64
	position     int64
	mark         string
	// unvouched is where the commands end that no seal yet calls synced, or 0.
	unvouched int64
}

// createIncrement makes an increment that is on disk, ready to be listed in the manifest.
func createIncrement(disk Disk, path string, p part, history string, position int64, mark string) (*increment, error) {
	f, err := disk.Create(path)
	if err != nil {
		return nil, err
	}
	inc := &increment{part: p, file: f}
	if _, err = inc.append([]byte(historyPrefix+history+"\r\n"), position, mark); err == nil {
		err = inc.sync()
	}
	if err != nil {
		return nil, errors.Join(err, f.Close(), disk.Remove(path))
	}
	return inc, nil
}

// append seals commands, which must not start with selectPrefix, and writes them.
// It returns their buffer, perhaps grown.
func (inc *increment) append(commands []byte, position int64, mark string) ([]byte, error) {
	// A value made to look like a seal is one only at a single offset, so moving it unmasks it.
	for lines := 1; holdsSeal(commands, inc.size); lines *= 2 {
		commands = append(bytes.Repeat([]byte(blankLine), lines+rand.IntN(lines)), commands...)
	}
	sealed := appendSeal(commands, inc.size, seal{synced: inc.synced, position: position, mark: mark})
	if _, err := inc.file.WriteAt(sealed, inc.size); err != nil {
		return nil, err
	}
	inc.size, inc.position, inc.mark = inc.size+int64(len(sealed)), position, mark
	if len(commands) > 0 {
		inc.unvouched = inc.size
	} else if inc.synced >= inc.unvouched {
		inc.unvouched = 0
	}
	return sealed, nil
}

func (inc *increment) sync() error {
	if inc.synced == inc.size {
		return nil
	}
	if err := inc.file.Sync(); err != nil {
		return syncError{err}
	}
	inc.synced = inc.size
	return nil
}

// vouch adds a seal that calls the last commands synced, if they are and none does.
func (inc *increment) vouch() error {
	if inc.unvouched == 0 || inc.synced < inc.unvouched {
		return nil
	}
	if _, err := inc.append(nil, inc.position, inc.mark); err != nil {
		// A part that is not the last must not end in half a seal.
		if err := errors.Join(inc.file.Truncate(inc.size), inc.file.Sync()); err != nil {
			return syncError{err}
		}
	}
	return nil
}

// finish leaves the file synced and vouched for.
func (inc *increment) finish() error {
	if err := inc.sync(); err != nil {
		return err
	}
	if err := inc.vouch(); err != nil {
		return err
	}
	return inc.sync()
}
