// Command demo-failover starts a master, two replicas and three Sentinels on
// loopback, kills the master under load, and prints how many acknowledged writes were lost.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"github.com/redpoll/redpoll/tests/internal/failover"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo-failover:", err)
		os.Exit(1)
	}
}

func run() error {
	if len(os.Args) != 2 {
		return errors.New("give the path of the server to run")
	}
	sentinel, err := exec.LookPath(cmp.Or(os.Getenv("REDIS_SERVER"), "redis-server"))
	if err != nil {
		return fmt.Errorf("the Sentinels need Redis 7 or later: put redis-server on the PATH, or set REDIS_SERVER to its path (%w)", err)
	}
	dir, err := os.MkdirTemp("", "redpoll-demo")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	logging.Disable() // The client would report each connection that the dead master refuses.

	var rig failover.Rig
	defer rig.Close()
	err = demonstrate(ctx, &rig, failover.Options{Dir: dir, Server: os.Args[1], Sentinel: sentinel, DownAfter: time.Second})
	if err != nil && ctx.Err() == nil {
		fmt.Fprint(os.Stderr, rig.Logs())
	}
	return err
}

func demonstrate(ctx context.Context, rig *failover.Rig, options failover.Options) error {
	fmt.Println("Starting a master, two replicas and three Sentinels.")
	if err := rig.Start(ctx, options); err != nil {
		return err
	}
	fmt.Printf("Killing the master at %s under %d writers.\n", rig.Master.Address, failover.Writers)
	tally, err := rig.MeasureCrash(ctx, 20000)
	if err != nil {
		return err
	}
	fmt.Printf("Sentinel promoted %s, and the old master has come back as its replica.\n", rig.Master.Address)
	fmt.Printf("Lost %d of %d acknowledged writes.\n", tally.Lost, tally.Acknowledged)
	if tally.Lost > 0 {
		return errors.New("acknowledged writes were lost")
	}
	return nil
}
