package tests

import (
	"strconv"
	"strings"
	"testing"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// idOfClient returns a connection's ID as an argument.
func idOfClient(c *harness.Client) string {
	return strings.TrimPrefix(c.Must("CLIENT", "ID").String(), "(integer) ")
}

func TestTrackingRedirectsAsRedisDoes(t *testing.T) {
	for protocol := 2; protocol <= 3; protocol++ {
		sameOnRedis(t, nil, func(s harness.Server) (heard []string) {
			cache, listener, writer := s.Dial(t), s.Dial(t), s.Dial(t)
			cache.Must("HELLO", strconv.Itoa(protocol))
			listener.Must("HELLO", strconv.Itoa(protocol))
			id := idOfClient(listener)
			listener.Must("SUBSCRIBE", "__redis__:invalidate")
			cache.Must("CLIENT", "TRACKING", "ON", "REDIRECT", id)
			for _, read := range [][]string{
				{"GET", "k"}, {"EVAL", "return redis.call('GET', 'k')", "1", "unread"}, {"EVAL_RO", "return redis.call('GET', 'k')", "1", "unread"},
			} {
				cache.Must(read...)
				writer.Must("MSET", "unread", "v", "k", "v")
				heard = append(heard, listener.Read().String())
			}
			writer.Must("FLUSHALL")
			heard = append(heard, listener.Read().String())

			cache.Must("HELLO", "3")
			cache.Must("GET", "k")
			writer.Must("CLIENT", "KILL", "ID", id)
			writer.Must("SET", "k", "v")
			return append(heard, strings.ReplaceAll(cache.Read().String(), id, "ID"), cache.Must("CLIENT", "TRACKINGINFO").Field("flags").String())
		})
	}
}

func TestPausedWriteOfAClientThatLeftDoesNotRun(t *testing.T) {
	sameOnRedis(t, nil, func(s harness.Server) []string {
		admin, leaver := s.Dial(t), s.Dial(t)
		id := idOfClient(leaver)
		admin.Must("CLIENT", "PAUSE", "60000", "WRITE")
		malformed := leaver.Do("SET", "k").String()
		leaver.Send("SET", "k", "v")
		admin.WaitBlocked(1)
		unblocked := admin.Must("CLIENT", "UNBLOCK", id).String()
		leaver.Close()
		admin.WaitBlocked(0)
		admin.Must("CLIENT", "UNPAUSE")
		return []string{malformed, unblocked, admin.Must("EXISTS", "k").String()}
	})
}
