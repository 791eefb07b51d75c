package failover

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// Writers is how many write at once.
const Writers = 8

// A Load is concurrent writers, each repeating one call.
type Load struct {
	// Stop returns once the calls in flight have.
	Stop         func()
	acknowledged atomic.Int64
}

// StartLoad gives each call of write its writer's number, and an id that no other call gets.
func StartLoad(ctx context.Context, write func(writer int, id string) error) *Load {
	ctx, cancel := context.WithTimeout(ctx, 5*patience)
	var running sync.WaitGroup
	l := &Load{Stop: func() {
		cancel()
		running.Wait()
	}}
	for writer := range Writers {
		running.Go(func() {
			for i := writer; ctx.Err() == nil; i += Writers {
				if write(writer, strconv.Itoa(i)) == nil {
					l.acknowledged.Add(1)
				} else {
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
	return l
}

// Await returns once so many more writes have been acknowledged.
func (l *Load) Await(ctx context.Context, writes int) error {
	target := l.acknowledged.Load() + int64(writes)
	return await(ctx, "writes to be acknowledged", func() bool { return l.acknowledged.Load() >= target })
}

// A Tally counts writes.
type Tally struct{ Acknowledged, Lost int }

// Measure adds members to a set through a client while disturb runs. Once the service has
// settled, it counts the acknowledged ones that are missing, and requires that the servers agree.
func (r *Rig) Measure(ctx context.Context, client func() *redis.Client, disturb func(*Load) error) (tally Tally, err error) {
	const key = "writes"
	var acknowledged [Writers][]string
	if err := r.Master.Del(ctx, key).Err(); err != nil {
		return tally, err
	}
	load := StartLoad(ctx, func(writer int, id string) error {
		err := client().SAdd(ctx, key, id).Err()
		if err == nil {
			acknowledged[writer] = append(acknowledged[writer], id)
		}
		return err
	})
	err = disturb(load)
	if load.Stop(); err != nil {
		return tally, err
	}
	if err := r.Settle(ctx); err != nil {
		return tally, err
	}
	if err := r.AwaitReplicas(ctx); err != nil {
		return tally, err
	}
	kept, err := r.Master.SMembersMap(ctx, key).Result()
	if err != nil {
		return tally, err
	}
	for _, ids := range acknowledged {
		for _, id := range ids {
			tally.Acknowledged++
			if _, found := kept[id]; !found {
				tally.Lost++
			}
		}
	}
	for _, n := range r.Replicas() {
		copied, err := n.SMembersMap(ctx, key).Result()
		if err != nil {
			return tally, err
		}
		if !maps.Equal(kept, copied) {
			return tally, fmt.Errorf("the replica at %s differs from the master: %d members against %d", n.Address, len(copied), len(kept))
		}
	}
	return tally, nil
}

// MeasureCrash is Measure of a Crash, with writers that follow Sentinel.
func (r *Rig) MeasureCrash(ctx context.Context, writes int) (Tally, error) {
	client := r.NewClient()
	defer func() { _ = client.Close() }()
	return r.Measure(ctx, func() *redis.Client { return client }, func(load *Load) error { return r.Crash(ctx, load, writes) })
}
