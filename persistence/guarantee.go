package persistence

import (
	"errors"
	"time"

	"github.com/redpoll/redpoll/internal/config"
)

// describeGuarantee logs what is in force, and what a sync costs here.
func (m *Manager) describeGuarantee() {
	logger, cfg := m.engine.Logger, m.engine.Config()
	switch {
	case cfg.AppendOnly:
		promise := map[string]string{
			config.FsyncAlways:      "every acknowledged write survives a crash or a power cut",
			config.FsyncEverySecond: "every acknowledged write survives a crash; a power cut can lose the last second",
			config.FsyncNever:       "every acknowledged write survives a crash; a power cut can lose what the system had not written",
		}[cfg.AppendFsync]
		logger.Info(promise, "appendonly", "yes", "appendfsync", cfg.AppendFsync, "fsync", m.timeSync())
	case len(cfg.SavePoints) > 0:
		logger.Info("a crash loses the writes since the last snapshot", "appendonly", "no", "save", cfg.Get([]string{"save"})[0].Value, "fsync", m.timeSync())
	default:
		logger.Info("nothing is saved unless a client asks", "appendonly", "no", "save", "")
	}
}

func (m *Manager) timeSync() string {
	path := tempPath(m.snapshotPath()) // which also clears away a save that a crash cut short
	f, err := m.Disk.Create(path)
	if err != nil {
		return "unknown: " + causeOf(err)
	}
	var took time.Duration
	// The first sync also pays for making the file.
	for offset := int64(0); offset < 2 && err == nil; offset++ {
		if _, err = f.WriteAt([]byte{0}, offset); err == nil {
			start := time.Now()
			err = f.Sync()
			took = time.Since(start)
		}
	}
	if err = errors.Join(err, f.Close(), m.Disk.Remove(path)); err != nil {
		return "unknown: " + causeOf(err)
	}
	return took.Round(time.Microsecond).String()
}
