package replication

import "errors"

// A master that comes back without its data must not wipe its replicas.

const takeItAnyway = "; keeping this replica's data until it is told REPLICAOF again"

var errCameBackEmpty = errors.New("the master has come back empty" + takeItAnyway)

func (n *Node) holdsData() bool { return n.engine.Keyspace.Len() > 0 }

// onGuard reports whether the replica has data to lose to a master that has lost its own.
func (s *session) onGuard() bool {
	return !s.ordered && s.node.engine.Config().RefuseNewHistory && s.node.holdsData()
}

// reasonToRefuse returns why not to follow the master, going by its handshake. The lock is held.
func (s *session) reasonToRefuse() error {
	switch n := s.node; {
	case !s.onGuard():
	case s.history != "" && s.history != n.history:
		return errors.New("the master has come back with another history" + takeItAnyway)
	case n.refusedEmpty:
		return errCameBackEmpty
	}
	return nil
}
