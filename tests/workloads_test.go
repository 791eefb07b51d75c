package tests

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

const workers = 12

// eachServer runs test against a fresh server on each transport.
func eachServer(t *testing.T, settings harness.Settings, test func(*testing.T, harness.Server)) {
	harness.EachTransport(t, func(t *testing.T, transport harness.Transport) {
		test(t, harness.StartRedpoll(t, harness.Config{Transport: transport, Settings: settings}))
	})
}

// eachGoRedis runs test with a pooled client, on each transport and in each protocol.
func eachGoRedis(t *testing.T, test func(*testing.T, *redis.Client)) {
	for _, protocol := range []int{2, 3} {
		t.Run(fmt.Sprintf("RESP%d", protocol), func(t *testing.T) {
			eachServer(t, nil, func(t *testing.T, s harness.Server) {
				// A retry could hide a lost reply, or double a job by itself.
				client := redis.NewClient(&redis.Options{
					Addr: s.Address, Protocol: protocol, PoolSize: 3 * workers, MaxRetries: -1, ReadTimeout: harness.Patience,
				})
				defer func() { assert.NoError(t, client.Close()) }()
				test(t, client)
			})
		})
	}
}

// together runs work once for each worker, and returns their errors when all have ended.
func together(work func(worker int) error) error {
	errs := make([]error, workers)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() { errs[worker] = work(worker) })
	}
	group.Wait()
	return errors.Join(errs...)
}

func TestQueueDeliversEachJobOnce(t *testing.T) {
	const jobsEach, stop = 200, "stop"
	eachGoRedis(t, func(t *testing.T, client *redis.Client) {
		ctx := t.Context()
		take := func(worker int) (string, error) {
			if worker%2 == 0 {
				popped, err := client.BRPop(ctx, harness.Patience, "idle", "jobs").Result()
				if err != nil {
					return "", err
				}
				return popped[1], nil
			}
			job, err := client.BLMove(ctx, "jobs", "active", "RIGHT", "LEFT", harness.Patience).Result()
			if err != nil {
				return "", err
			}
			return job, client.LRem(ctx, "active", 1, job).Err()
		}
		taken, consumed := make([][]int, workers), make(chan error, 1)
		go func() {
			consumed <- together(func(worker int) error {
				for {
					job, err := take(worker)
					if err != nil || job == stop {
						return err
					}
					id, err := strconv.Atoi(job)
					if err != nil {
						return err
					}
					taken[worker] = append(taken[worker], id)
				}
			})
		}()

		require.NoError(t, together(func(producer int) error {
			for i := range jobsEach {
				if err := client.LPush(ctx, "jobs", producer*jobsEach+i).Err(); err != nil {
					return err
				}
			}
			return nil
		}))
		require.NoError(t, client.LPush(ctx, "jobs", slices.Repeat([]string{stop}, workers)).Err())
		require.NoError(t, <-consumed)

		all := slices.Concat(taken...)
		slices.Sort(all)
		require.Len(t, all, workers*jobsEach)
		for id, got := range all {
			require.Equal(t, id, got, "a job was lost or doubled")
		}
		left, err := client.DBSize(ctx).Result()
		require.NoError(t, err)
		assert.Zero(t, left)
	})
}

func TestTagIndexStaysConsistent(t *testing.T) {
	const itemsEach = 150
	eachGoRedis(t, func(t *testing.T, client *redis.Client) {
		ctx := t.Context()
		require.NoError(t, together(func(worker int) error {
			for id := worker * itemsEach; id < (worker+1)*itemsEach; id++ {
				var drafts *redis.IntCmd
				_, err := client.TxPipelined(ctx, func(tx redis.Pipeliner) error {
					tx.SAdd(ctx, "draft", id)
					tx.SAdd(ctx, fmt.Sprint("colour:", id%2), id)
					tx.SAdd(ctx, fmt.Sprint("size:", id%3), id)
					drafts = tx.SCard(ctx, "draft")
					tx.SMove(ctx, "draft", "published", id)
					return nil
				})
				if err != nil {
					return err
				}
				if drafts.Val() != 1 {
					return fmt.Errorf("a transaction saw %d drafts, and only its own should show", drafts.Val())
				}
			}
			return nil
		}))

		var want []string
		for id := 0; id < workers*itemsEach; id += 6 {
			want = append(want, strconv.Itoa(id))
		}
		got, err := client.SInter(ctx, "published", "colour:0", "size:0").Result()
		require.NoError(t, err)
		assert.ElementsMatch(t, want, got)
	})
}

func TestLeaderboardCountsEveryPoint(t *testing.T) {
	const players, rounds = 300, 300
	eachGoRedis(t, func(t *testing.T, client *redis.Client) {
		ctx := t.Context()
		var mu sync.Mutex
		want := map[string]float64{}
		require.NoError(t, together(func(worker int) error {
			random := rand.New(rand.NewPCG(uint64(worker), 0))
			for range rounds {
				player, points := fmt.Sprint("player", random.IntN(players)), float64(random.IntN(10))
				if err := client.ZIncrBy(ctx, "board", points, player).Err(); err != nil {
					return err
				}
				mu.Lock()
				want[player] += points
				mu.Unlock()
			}
			return nil
		}))

		board, err := client.ZRangeWithScores(ctx, "board", 0, -1).Result()
		require.NoError(t, err)
		got := map[string]float64{}
		for rank, entry := range board {
			player := fmt.Sprint(entry.Member)
			got[player] = entry.Score
			gotRank, err := client.ZRank(ctx, "board", player).Result()
			require.NoError(t, err)
			require.EqualValues(t, rank, gotRank)
			require.GreaterOrEqual(t, entry.Score, board[max(rank-1, 0)].Score)
		}
		assert.Equal(t, want, got)
	})
}
