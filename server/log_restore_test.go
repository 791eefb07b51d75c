package server

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/redpoll/redpoll/internal/engine"
)

// Redis 7.0 and Valkey must be able to replay what a client of Redis 8.8 restores.
func TestRestoreAndHsetexAreLoggedPortably(t *testing.T) {
	e := assembled(t, Options{Now: func() time.Time { return time.Unix(1000, 0) }}).engine
	var log []byte
	e.SetLog(func(head, tail []byte) { log = append(append(log, head...), tail...) })
	const newest = `"\x00\x05hello\x0e\x00\x00\x00\x00\x00\x00\x00\x00\x00"`
	lane := e.NewLane(func() {})
	lane.Feed(lane.Connect(engine.Peer{Local: true}), []byte("RESTORE k 5000 "+newest+" IDLETIME 1\n"+
		"RESTORE k 1 "+newest+" ABSTTL REPLACE\nRESTORE k 1 "+newest+" ABSTTL\nHSETEX h KEEPTTL FIELDS 1 f v\n"))
	lane.Run()
	const version9 = "\x00\x05hello\x09\x00\xb3\x80\x8e\xba1\xb2C\xbb"
	assert.Equal(t, "SELECT 0; RESTORE k 1005000 "+version9+" REPLACE ABSTTL; DEL k; HSET h f v", readable(t, log))
}
