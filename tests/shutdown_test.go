package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func TestShutdownThatWaitsForAReplicaCanBeAborted(t *testing.T) {
	t.Parallel()
	for _, program := range []harness.Program{harness.Redpoll, harness.Redis} {
		t.Run(fmt.Sprint(program), func(t *testing.T) {
			t.Parallel()
			settings := harness.Settings{"shutdown-timeout": "600"}
			if program == harness.Redpoll {
				settings["replica-step-timeout"] = "0"
			}
			master, replica := startMember(t, program, settings), embedMember(t, harness.Config{})
			link := harness.NewProxy(t, master.server.Address)
			replica.pointAt(link.Addr())
			master.Must("SET", "k", "copied")
			master.Expect("(integer) 1", "WAIT", "1", "0")
			link.Stall()
			master.Must("SET", "k", "behind")

			stoppers := []*harness.Client{master.server.Dial(t), master.server.Dial(t)}
			for i, c := range stoppers {
				c.Send("SHUTDOWN")
				master.WaitBlocked(i + 1)
			}
			master.Expect("OK", "SHUTDOWN", "ABORT")
			for _, c := range stoppers {
				c.ExpectNext("(error) ERR Errors trying to SHUTDOWN. Check logs.")
			}
			master.Expect("(error) ERR No shutdown in progress.", "SHUTDOWN", "ABORT")
			master.Expect("OK", "SET", "k", "further behind")

			master.Send("SHUTDOWN")
			link.Resume()
			require.Zero(t, master.process.Wait())
		})
	}
}

// The server could never serve its data again, since half of the script's writes are in it.
func TestShutdownThatKilledAWritingScriptCannotBeAborted(t *testing.T) {
	t.Parallel()
	settings := impatient().With(harness.Settings{"shutdown-timeout": "600", "replica-step-timeout": "0"})
	master, replica := startMember(t, harness.Redpoll, settings), embedMember(t, harness.Config{})
	link := harness.NewProxy(t, master.server.Address)
	replica.pointAt(link.Addr())
	master.Must("SET", "k", "copied")
	master.Expect("(integer) 1", "WAIT", "1", "0")
	link.Stall()
	master.Must("SET", "k", "behind")

	writer, stopper := master.server.Dial(t), master.server.Dial(t)
	writer.Send("EVAL", "redis.call('SET', 'k', 'half') "+spin, "0")
	awaitBusy(t, master.Client)
	stopper.Send("SHUTDOWN", "NOSAVE")
	master.await("the script to be killed", func() bool { return strings.HasPrefix(master.Do("GET", "k").Text, "LOADING") })
	master.Expect("(error) ERR No shutdown in progress.", "SHUTDOWN", "ABORT")
	link.Resume()
	require.Zero(t, master.process.Wait())
}
