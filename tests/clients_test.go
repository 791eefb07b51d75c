package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestStalledSubscriberIsDropped(t *testing.T) {
	const messages = 1000 // Far more than the limit and the kernel's buffers hold together.
	message := strings.Repeat("m", 64<<10)
	eachServer(t, harness.Settings{"client-output-buffer-limit": "pubsub 1mb 0 0"}, func(t *testing.T, s harness.Server) {
		stalled, reading, publisher := s.Dial(t), s.Dial(t), s.Dial(t)
		stalled.Must("SUBSCRIBE", "feed")
		reading.Must("SUBSCRIBE", "feed")
		sent := 0
		for receivers := "2"; receivers == "2"; sent++ {
			require.Less(t, sent, messages, "the stalled subscriber is still there")
			receivers = publisher.Must("PUBLISH", "feed", message).Text
			require.Equal(t, []string{"message", "feed", message}, reading.Read().Texts())
		}
		assert.Greater(t, sent*len(message), 900<<10, "dropped well before the limit")
		assert.Less(t, stalled.Discard(), int64(sent*len(message)))
		publisher.Expect(`["feed", (integer) 1]`, "PUBSUB", "NUMSUB", "feed")
	})
}

func TestDisconnectedWaiterTakesNothing(t *testing.T) {
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		gone, next, producer := s.Dial(t), s.Dial(t), s.Dial(t)
		gone.Write([]byte("PING\r\nBLMOVE jobs stolen LEFT LEFT 0\r\nSET behind 1\r\n"))
		gone.ExpectNext("PONG")
		producer.WaitBlocked(1)
		next.Send("BLPOP", "jobs", "0")
		producer.WaitBlocked(2)

		gone.Close()
		producer.WaitBlocked(1)
		producer.Must("RPUSH", "jobs", "first", "second")
		next.ExpectNext(`["jobs", "first"]`)
		producer.Expect(`["jobs"]`, "KEYS", "*")
	})
}

func TestRequirePass(t *testing.T) {
	const noAuth = "(error) NOAUTH Authentication required."
	eachServer(t, harness.Settings{"requirepass": "secret"}, func(t *testing.T, s harness.Server) {
		c := s.Dial(t)
		c.Expect(noAuth, "GET", "k")
		c.Expect("(error) WRONGPASS invalid username-password pair or user is disabled.", "AUTH", "secre")
		assert.Regexp(t, `^\(error\) NOAUTH `, c.Do("HELLO", "3").String())
		c.Must("HELLO", "3", "AUTH", "default", "secret")
		c.Expect("(null)", "GET", "k")
		c.Expect("RESET", "RESET")
		c.Expect(noAuth, "GET", "k")

		// Strangers may send only small requests.
		for request, problem := range map[string]string{"*11\r\n": "multibulk", "*1\r\n$16385\r\n": "bulk"} {
			c = s.Dial(t)
			c.Write([]byte(request))
			c.ExpectNext("(error) ERR Protocol error: unauthenticated " + problem + " length")
			c.ExpectClosed()
		}

		// That limit must not catch a request that is parsed before the AUTH ahead of it has run.
		c = s.Dial(t)
		c.Write(harness.Encode(harness.Encode(nil, "AUTH", "secret"), "SET", "k", strings.Repeat("v", 1<<20)))
		c.ExpectNext("OK")
		c.ExpectNext("OK")
		c.Expect("(integer) 1048576", "STRLEN", "k")
	})
}

func TestUnixSocket(t *testing.T) {
	harness.EachTransport(t, func(t *testing.T, transport harness.Transport) {
		unix := harness.Server{Network: "unix", Address: harness.SocketPath(t)}
		tcp := harness.StartRedpoll(t, harness.Config{Transport: transport, Settings: harness.Settings{"unixsocket": unix.Address}})
		waiter, producer := unix.Dial(t), tcp.Dial(t)
		assert.Contains(t, waiter.Must("CLIENT", "INFO").Text, " addr="+unix.Address+":0 ")
		waiter.Send("BLPOP", "jobs", "0")
		producer.WaitBlocked(1)
		producer.Must("RPUSH", "jobs", "job")
		waiter.ExpectNext(`["jobs", "job"]`)
	})
}

func TestClientKill(t *testing.T) {
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		admin, waiter, idle, subscriber, other := s.Dial(t), s.Dial(t), s.Dial(t), s.Dial(t), s.Dial(t)
		id := waiter.Must("CLIENT", "ID").Text
		waiter.Send("BLPOP", "jobs", "0")
		idle.Must("PING")
		other.Must("PING")
		subscriber.Must("SUBSCRIBE", "feed")
		admin.WaitBlocked(1)

		admin.Expect("(integer) 1", "CLIENT", "KILL", "ID", id)
		admin.Must("RPUSH", "jobs", "job")
		admin.Expect("(integer) 1", "LLEN", "jobs")
		waiter.ExpectClosed()

		admin.Expect("OK", "CLIENT", "KILL", idle.LocalAddress())
		idle.ExpectClosed()
		admin.Expect("(error) ERR No such client", "CLIENT", "KILL", idle.LocalAddress())

		admin.Expect("(integer) 1", "CLIENT", "KILL", "TYPE", "normal")
		other.ExpectClosed()
		admin.Expect("(integer) 1", "CLIENT", "KILL", "TYPE", "pubsub")
		subscriber.ExpectClosed()

		admin.Expect("(integer) 1", "CLIENT", "KILL", "TYPE", "normal", "SKIPME", "no")
		admin.ExpectClosed()
	})
}

func TestClientUnblock(t *testing.T) {
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		admin, waiter := s.Dial(t), s.Dial(t)
		id := waiter.Must("CLIENT", "ID").Text
		admin.Expect("(integer) 0", "CLIENT", "UNBLOCK", id)
		for reason, reply := range map[string]string{
			"TIMEOUT": "(nil array)",
			"ERROR":   "(error) UNBLOCKED client unblocked via CLIENT UNBLOCK",
		} {
			waiter.Write([]byte("BLPOP jobs 0\r\nPING\r\n"))
			admin.WaitBlocked(1)
			admin.Expect("(integer) 1", "CLIENT", "UNBLOCK", id, reason)
			waiter.ExpectNext(reply)
			waiter.ExpectNext("PONG")
		}
	})
}

func TestClientReply(t *testing.T) {
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		c := s.Dial(t)
		c.Write([]byte("CLIENT REPLY SKIP\r\nINCR n\r\nINCR n\r\nCLIENT REPLY OFF\r\nINCR n\r\nNONSENSE\r\nCLIENT REPLY ON\r\nINCR n\r\n"))
		c.ExpectNext("(integer) 2")
		c.ExpectNext("OK")
		c.ExpectNext("(integer) 4")
	})
}

func TestClientList(t *testing.T) {
	eachServer(t, nil, func(t *testing.T, s harness.Server) {
		admin, worker := s.Dial(t), s.Dial(t)
		id := worker.Must("HELLO", "3", "SETNAME", "worker").Field("id").Text
		worker.Must("CLIENT", "SETINFO", "LIB-NAME", "library")
		worker.Must("SELECT", "3")
		worker.Send("BLPOP", "jobs", "0")
		admin.WaitBlocked(1)

		assert.Equal(t, 2, strings.Count(admin.Must("CLIENT", "LIST").Text, "\n"))
		admin.Expect(`""`, "CLIENT", "LIST", "TYPE", "pubsub")
		assert.Subset(t, strings.Fields(admin.Must("CLIENT", "LIST", "ID", id).Text), []string{
			"id=" + id, "addr=" + worker.LocalAddress(), "laddr=" + s.Address, "name=worker", "flags=b", "db=3",
			"sub=0", "multi=-1", "cmd=blpop", "user=default", "resp=3", "lib-name=library",
		})
	})
}
