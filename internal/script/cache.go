package script

import (
	"container/list"
	"crypto/sha1"
	"encoding/hex"

	"github.com/redpoll/redpoll/internal/resp"
)

const (
	digestBytes = 2 * sha1.Size

	// Scripts that EVAL brought are evicted past either limit. Those of SCRIPT LOAD stay.
	maxEvictable      = 500
	maxEvictableBytes = 128 << 20
)

func digest(text []byte) string {
	sum := sha1.Sum(text)
	return hex.EncodeToString(sum[:])
}

// A cachedScript is a program whose name is the digest of its body.
type cachedScript struct {
	program
	body  string
	bytes int           // with its compiled form
	use   *list.Element // nil if it is never evicted
}

// A cache holds compiled scripts. Finding one by its body spares EVAL the SHA-1.
type cache struct {
	byDigest, byBody      map[string]*cachedScript
	evictable             list.List // of *cachedScript, least recently used first
	bytes, evictableBytes int
}

func (c *cache) findDigest(name []byte) *cachedScript {
	if s := c.byDigest[string(name)]; s != nil || len(name) != digestBytes {
		return s
	}
	return c.byDigest[string(resp.AppendLower(make([]byte, 0, digestBytes), name))]
}

// add returns how many scripts made way.
func (c *cache) add(s *cachedScript, evictable bool) (evicted int64) {
	if c.byDigest == nil {
		c.byDigest, c.byBody = map[string]*cachedScript{}, map[string]*cachedScript{}
	}
	if evictable {
		c.evictableBytes += s.bytes
		for ; c.evictable.Len() >= maxEvictable || c.evictable.Len() > 0 && c.evictableBytes > maxEvictableBytes; evicted++ {
			c.remove(c.evictable.Front().Value.(*cachedScript))
		}
		s.use = c.evictable.PushBack(s)
	}
	c.byDigest[s.name], c.byBody[s.body] = s, s
	c.bytes += s.bytes
	return evicted
}

func (c *cache) remove(s *cachedScript) {
	c.pin(s)
	delete(c.byDigest, s.name)
	delete(c.byBody, s.body)
	c.bytes -= s.bytes
}

func (c *cache) touch(s *cachedScript) {
	if s.use != nil {
		c.evictable.MoveToBack(s.use)
	}
}

// pin keeps a script from being evicted.
func (c *cache) pin(s *cachedScript) {
	if s.use != nil {
		c.evictable.Remove(s.use)
		c.evictableBytes -= s.bytes
		s.use = nil
	}
}
