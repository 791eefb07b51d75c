// Queue shows a queue that loses no job when a worker dies. A job moves to its worker's
// own list in the step that takes it, and leaves that list only once it is done.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/redpoll/redpoll/examples/internal/example"
)

const waiting = "example:queue:waiting"

func heldBy(worker string) string { return "example:queue:held:" + worker }

func main() { example.Main(run) }

func run(ctx context.Context, db *redis.Client) error {
	if err := db.RPush(ctx, waiting, "resize photo", "send receipt", "build report").Err(); err != nil {
		return err
	}
	job, err := take(ctx, db, "worker-1")
	if err != nil {
		return err
	}
	fmt.Printf("worker-1 took %q and died\n", job)
	if err := requeue(ctx, db, "worker-1"); err != nil {
		return err
	}
	return work(ctx, db, "worker-2")
}

// take returns redis.Nil if no job comes within a second.
func take(ctx context.Context, db *redis.Client, worker string) (string, error) {
	return db.BLMove(ctx, waiting, heldBy(worker), "LEFT", "RIGHT", time.Second).Result()
}

// work does jobs until there are none. One may be done twice, so that must be harmless.
func work(ctx context.Context, db *redis.Client, worker string) error {
	for {
		job, err := take(ctx, db, worker)
		if err != nil {
			return unlessEmpty(err)
		}
		fmt.Printf("%s did %q\n", worker, job)
		if err := db.LRem(ctx, heldBy(worker), 1, job).Err(); err != nil {
			return err
		}
	}
}

// requeue puts a dead worker's jobs back at the front.
func requeue(ctx context.Context, db *redis.Client, worker string) error {
	for {
		job, err := db.LMove(ctx, heldBy(worker), waiting, "RIGHT", "LEFT").Result()
		if err != nil {
			return unlessEmpty(err)
		}
		fmt.Printf("%q is waiting again\n", job)
	}
}

func unlessEmpty(err error) error {
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return err
}
