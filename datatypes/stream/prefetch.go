package stream

import "github.com/redpoll/redpoll/internal/table"

// PrefetchIndex implements datatypes.Indexed. Nearly every command on a stream wants its last block.
func (s *Stream) PrefetchIndex(table.Hash) {
	if last := s.nodes.Last; last != 0 {
		s.nodes.PrefetchNode(last)
	}
}

// PrefetchMember implements datatypes.Indexed.
func (s *Stream) PrefetchMember(table.Hash) {
	if last := s.nodes.Last; last != 0 {
		s.nodes.PrefetchEnds(last)
	}
}
