package commands

import (
	"github.com/redpoll/redpoll/internal/engine"
)

var lcsCommands = []command{
	{Name: "lcs", Arity: -3, Flags: reads, Keys: engine.KeyRange(1, 1, 1, access), Run: lcs,
		Since: "7.0.0", Syntax: "key1:key key2:key [LEN] [IDX] [MINMATCHLEN min-match-len:int] [WITHMATCHLEN]",
		Summary: "Finds the longest subsequence that two strings share."},
}

func lcs(c *call) error {
	a, errA := c.Read(1).Text()
	b, errB := c.Read(2).Text()
	if errA != nil || errB != nil {
		return engine.Error("ERR The specified keys must contain string values")
	}
	var onlyLength, indexes, withLengths bool
	var minLength int64
	for i := 3; i < len(c.Args); i++ {
		var err error
		switch {
		case c.Is(i, "len"):
			onlyLength = true
		case c.Is(i, "idx"):
			indexes = true
		case c.Is(i, "withmatchlen"):
			withLengths = true
		case c.Is(i, "minmatchlen") && i+1 < len(c.Args):
			i++
			minLength, err = c.Int(i)
		default:
			err = errSyntax
		}
		if err != nil {
			return err
		}
	}
	if onlyLength && indexes {
		return engine.Error("ERR If you want both the length and indexes, please just use IDX.")
	}
	// Redis's bound is on its table of four bytes a cell. Here it bounds the time.
	if (len(a)+1)*(len(b)+1) > c.Engine.MaxValueBytes()/4 {
		return engine.Error("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
	}

	runs, length := commonRuns(a, b)
	switch {
	case onlyLength:
		c.Reply.Count(length)
	case indexes:
		c.Reply.Map(2)
		c.Reply.String("matches")
		replyRuns(c, runs, int(minLength), withLengths)
		c.Reply.String("len")
		c.Reply.Count(length)
	default:
		common := make([]byte, length)
		for _, r := range runs {
			length -= copy(common[length-r.length:], a[r.inA:][:r.length])
		}
		c.Reply.Bulk(common)
	}
	return nil
}

func replyRuns(c *call, runs []commonRun, minLength int, withLengths bool) {
	head, n := c.Reply.Later(), 0
	for _, r := range runs {
		if r.length < minLength {
			continue
		}
		if n++; withLengths {
			c.Reply.Array(3)
		} else {
			c.Reply.Array(2)
		}
		for _, start := range [...]int{r.inA, r.inB} {
			c.Reply.Array(2)
			c.Reply.Count(start)
			c.Reply.Count(start + r.length - 1)
		}
		if withLengths {
			c.Reply.Count(r.length)
		}
	}
	c.Reply.FillArray(head, n)
}

// A commonRun is a stretch of the subsequence that is unbroken in both strings.
type commonRun struct{ inA, inB, length int }

// commonRuns returns a longest common subsequence, last run first. Of the usual
// table it keeps one row, and for each cell one bit: which way to go back.
func commonRuns(a, b []byte) (runs []commonRun, length int) {
	row, up := make([]uint32, len(b)), make([]uint64, len(a)*len(b)/64+1)
	for i, x := range a {
		var left, diagonal uint32
		for j, y := range b {
			above, cell := row[j], uint(i*len(b)+j)
			up[cell/64] |= uint64((left-above)>>31) << (cell % 64)
			if left = max(left, above); x == y {
				left = diagonal + 1
			}
			row[j], diagonal = left, above
		}
	}
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; {
		switch cell := i*len(b) + j; {
		case a[i] == b[j]:
			run := commonRun{i, j, 1}
			if last := len(runs) - 1; last >= 0 && runs[last].inA == i+1 && runs[last].inB == j+1 {
				run.length, runs = runs[last].length+1, runs[:last]
			}
			runs = append(runs, run)
			i, j, length = i-1, j-1, length+1
		case up[cell/64]>>(cell%64)&1 != 0:
			i--
		default:
			j--
		}
	}
	return runs, length
}
