package tests

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestHTTPRunsNothing(t *testing.T) {
	server := harness.StartRedpoll(t, harness.Config{})
	for _, request := range []string{"POST / HTTP/1.1\r\n", "host: localhost\r\n"} {
		c := server.Dial(t)
		c.Write([]byte(request + "SET planted 1\r\n"))
		c.ExpectClosed()
	}
	server.Dial(t).Expect("(integer) 0", "EXISTS", "planted")
}

func TestOneReplyCannotPassTheOutputLimit(t *testing.T) {
	server := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"client-output-buffer-limit": "normal 1mb 0 0"}})
	admin := server.Dial(t)
	admin.Must("SET", "k", strings.Repeat("v", 100_000))
	admin.Must("SADD", "s", "m")
	for i, command := range [][]string{append([]string{"MGET"}, slices.Repeat([]string{"k"}, 100)...), {"SRANDMEMBER", "s", "-100000000"}} {
		c := server.Dial(t)
		c.Send(command...)
		c.ExpectClosed()
		if got := admin.Info("client_output_buffer_limit_disconnections"); got != strconv.Itoa(i+1) {
			t.Fatalf("%s clients were dropped after %s", got, command[0])
		}
	}
}

func TestSkippedRepliesStaySkipped(t *testing.T) {
	c := harness.StartRedpoll(t, harness.Config{}).Dial(t)
	c.Write([]byte("CLIENT REPLY SKIP\r\nBLPOP q 0.001\r\nCLIENT REPLY SKIP\r\nRESET\r\n"))
	c.Expect("PONG", "PING")
}

func TestKilledSubscriberIsGoneAtOnce(t *testing.T) {
	server := harness.StartRedpoll(t, harness.Config{})
	server.Dial(t).Must("SUBSCRIBE", "news")
	c := server.Dial(t)
	c.Write([]byte("CLIENT KILL TYPE pubsub\r\nPUBSUB CHANNELS\r\n"))
	c.ExpectNext("(integer) 1")
	c.ExpectNext("[]")
}
