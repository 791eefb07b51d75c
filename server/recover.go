package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/redpoll/redpoll/internal/config"
)

// choiceMarker names the file that says that the last start was with load-from.
const choiceMarker = "load-from.used"

// recoverData loads the data. It refuses load-from twice in a row: left in a service
// file, that would set the latest writes aside at every start.
func (s *Server) recoverData(ctx context.Context) error {
	disk, cfg := s.store.Disk, s.engine.Config()
	if disk == nil {
		return s.store.Recover(ctx)
	}
	marker, chosen := cfg.Path(choiceMarker), cfg.LoadFrom != config.LoadAuto
	_, err := disk.Stat(marker)
	marked := err == nil
	if chosen && marked {
		return fmt.Errorf("the last start used load-from too, and another could pass over the writes since: "+
			"start without that setting, or delete %s to choose again", marker)
	}
	if err := s.store.Recover(ctx); err != nil {
		return err
	}
	switch {
	case chosen:
		f, err := disk.Create(marker)
		if err == nil {
			err = errors.Join(f.Close(), disk.SyncDir(cfg.Dir))
		}
		if err != nil {
			s.engine.Logger.Warn("cannot note that load-from was used; start without it from now on", "error", err)
		}
	case marked:
		_ = disk.Remove(marker) // If it stays, the next choice is told to delete it.
	}
	return nil
}
