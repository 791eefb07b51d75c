package replication

import "slices"

const blockBytes = 64 << 10

// A backlog is the end of the stream: the bytes at offsets [start, end). All
// replicas read from it, so a slow one costs only what it has yet to read.
type backlog struct {
	blocks     [][]byte // all full but the last
	spare      [][]byte
	start, end int64
}

func (b *backlog) append(p []byte) {
	for b.end += int64(len(p)); len(p) > 0; {
		last := len(b.blocks) - 1
		if last < 0 || len(b.blocks[last]) == blockBytes {
			b.blocks, last = append(b.blocks, b.newBlock()), last+1
		}
		size := min(len(p), blockBytes-len(b.blocks[last]))
		b.blocks[last], p = append(b.blocks[last], p[:size]...), p[size:]
	}
}

// restartWithEndOf is append for bytes of which only the last size are wanted, and nothing before them.
func (b *backlog) restartWithEndOf(p []byte, size int64) {
	skipped := int64(len(p)) - size
	b.trim(b.end)
	b.blocks, b.start, b.end = nil, b.end+skipped, b.end+skipped
	b.append(p[skipped:])
}

func (b *backlog) newBlock() (block []byte) {
	last := len(b.spare) - 1
	if last < 0 {
		return make([]byte, 0, blockBytes)
	}
	block, b.spare = b.spare[last], b.spare[:last]
	return block
}

// read passes use up to limit bytes from an offset on, and returns the offset after them.
func (b *backlog) read(from int64, limit int, use func([]byte)) int64 {
	for end := min(b.end, from+int64(limit)); from < end; {
		piece := b.blocks[(from-b.start)/blockBytes][(from-b.start)%blockBytes:]
		piece = piece[:min(int64(len(piece)), end-from)]
		use(piece)
		from += int64(len(piece))
	}
	return from
}

// trim drops the blocks that lie wholly before an offset.
func (b *backlog) trim(keepFrom int64) {
	const maxSpare = 16
	n := int(max(keepFrom-b.start, 0) / blockBytes)
	for _, block := range b.blocks[:min(n, maxSpare-len(b.spare))] {
		b.spare = append(b.spare, block[:0])
	}
	clear(b.blocks[:n])
	if b.blocks, b.start = b.blocks[n:], b.start+int64(n)*blockBytes; len(b.blocks) == 0 {
		b.blocks = slices.Clip(b.blocks)
	}
}

// BacklogBytes returns the memory that the backlog holds.
func (n *Node) BacklogBytes() int64 {
	return int64(len(n.backlog.blocks)+len(n.backlog.spare)) * blockBytes
}
