package persistence

import "github.com/redpoll/redpoll/internal/keyspace"

func (d *digester) addStream(*keyspace.Piece) {}
