package persistence

import (
	"fmt"
	"strings"

	"github.com/redpoll/redpoll/internal/config"
)

// Left in a service file, load-from would set the latest writes aside at every
// start. So a file says that the last start used it, and a second in a row is refused.
const loadFromMarker = "load-from.used"

func (m *Manager) refuseRepeatedLoadFrom(cfg *config.Config) error {
	if cfg.LoadFrom == config.LoadAuto {
		return nil
	}
	marker := cfg.Path(loadFromMarker)
	_, found, err := exists(m.Disk, marker)
	if found {
		return fmt.Errorf("the last start used load-from too, and another could pass over the writes since: "+
			"start without that setting, or delete %s to choose again", marker)
	}
	return err
}

// noteLoadFrom must succeed before any write is acknowledged.
func (m *Manager) noteLoadFrom(cfg *config.Config) error {
	marker := cfg.Path(loadFromMarker)
	if cfg.LoadFrom == config.LoadAuto {
		if _, found, _ := exists(m.Disk, marker); found {
			_ = m.Disk.Remove(marker) // If it stays, the next choice is told to delete it.
		}
		return nil
	}
	err := writeFile(m.Disk, marker, strings.NewReader(""))
	if err == nil {
		err = m.Disk.SyncDir(cfg.Dir)
	}
	if err != nil && keepsFiles(cfg) {
		return fmt.Errorf("note that load-from was used: %w", err)
	} else if err != nil {
		m.engine.Logger.Warn("cannot note that load-from was used; start without it from now on", "error", err)
	}
	return nil
}
