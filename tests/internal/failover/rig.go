// Package failover runs a master, two replicas and three real Sentinels on loopback,
// and counts the acknowledged writes that a change of master loses. Tests and the
// demo share it, so it returns errors where the harness would fail a test.
package failover

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Service is the name by which Sentinel knows the master.
const Service = "redpoll"

// patience bounds every wait.
const patience = time.Minute

// Options say what a Rig runs.
type Options struct {
	Dir      string
	Server   string   // the path of Redpoll or of Redis
	Sentinel string   // the path of Redis, or empty for no Sentinels
	Config   []string // more lines for each server's file
	// DownAfter is how long a master may be silent before Sentinel replaces it.
	DownAfter time.Duration
	// Front, if set, returns the address of a proxy by which all others reach the first master.
	Front func(address string) string
}

// A Rig is the running processes.
type Rig struct {
	Master             *Node
	Servers, Sentinels []*Node
}

// Start returns once the service is ready to fail over. Close the Rig even after an error.
func (r *Rig) Start(ctx context.Context, o Options) error {
	for i := range 3 {
		if err := r.addServer(ctx, o, filepath.Join(o.Dir, "server"+strconv.Itoa(i))); err != nil {
			return err
		}
	}
	// A Sentinel that starts now learns of both replicas from its first INFO.
	if err := r.Settle(ctx); err != nil || o.Sentinel == "" {
		return err
	}
	for i := range 3 {
		if err := r.addSentinel(ctx, o, filepath.Join(o.Dir, "sentinel"+strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return r.Settle(ctx)
}

func (r *Rig) addServer(ctx context.Context, o Options, dir string) error {
	n, err := newNode(dir, o.Server)
	if err != nil {
		return err
	}
	r.Servers = append(r.Servers, n)
	lines := append([]string{"appendonly yes", "repl-diskless-sync-delay 0"}, o.Config...)
	if r.Master != nil {
		lines = append(lines, "replicaof "+host+" "+Port(r.Master.Announced))
	} else if r.Master = n; o.Front != nil {
		n.Announced = o.Front(n.Address)
		lines = append(lines, "replica-announce-port "+Port(n.Announced))
	}
	if err := n.configure(lines...); err != nil {
		return err
	}
	return n.start(ctx)
}

func (r *Rig) addSentinel(ctx context.Context, o Options, dir string) error {
	n, err := newNode(dir, o.Sentinel, "--sentinel")
	if err != nil {
		return err
	}
	r.Sentinels = append(r.Sentinels, n)
	if err := n.configure(
		fmt.Sprintf("sentinel monitor %s %s %s 2", Service, host, Port(r.Master.Announced)),
		fmt.Sprintf("sentinel down-after-milliseconds %s %d", Service, o.DownAfter.Milliseconds()),
		fmt.Sprintf("sentinel failover-timeout %s 3000", Service),
		fmt.Sprintf("sentinel parallel-syncs %s 2", Service),
	); err != nil {
		return err
	}
	if err := n.start(ctx); err != nil {
		return err
	}
	// At its usual pace a round takes 20 seconds, and a busy machine can make it stand back for 30 more.
	return n.Do(ctx, "SENTINEL", "DEBUG", "info-period", 500, "publish-period", 400, "ping-period", 200, "ask-period", 200,
		"tilt-trigger", patience.Milliseconds()).Err()
}

// Close kills every process.
func (r *Rig) Close() {
	for _, n := range slices.Concat(r.Sentinels, r.Servers) {
		n.kill()
		_ = n.Close()
	}
}

// Logs returns the end of what each process has printed.
func (r *Rig) Logs() string {
	var all strings.Builder
	for _, n := range slices.Concat(r.Servers, r.Sentinels) {
		log := n.log()
		fmt.Fprintf(&all, "--- %s at %s\n%s", filepath.Base(n.dir), n.Announced, log[max(len(log)-3000, 0):])
	}
	return all.String()
}

// Replicas returns the servers other than the master.
func (r *Rig) Replicas() []*Node {
	return slices.DeleteFunc(slices.Clone(r.Servers), func(n *Node) bool { return n == r.Master })
}

// Settle waits until both replicas follow the master, in step if it is Redpoll, and every Sentinel knows it.
func (r *Rig) Settle(ctx context.Context) error {
	return await(ctx, "the replicas and the Sentinels to settle", func() bool {
		if len(r.Sentinels) > 0 {
			r.findMaster(ctx)
		}
		info := r.Master.Replication(ctx)
		inStep, counted := info["replicas_in_step"]
		return info["role"] == "master" && (!counted || inStep == "2") &&
			all(r.Replicas(), func(n *Node) bool {
				info := n.Replication(ctx)
				return info["master_link_status"] == "up" && info["master_port"] == Port(r.Master.Announced)
			}) &&
			all(r.Sentinels, func(n *Node) bool { return r.isReady(ctx, n) })
	})
}

func (r *Rig) isReady(ctx context.Context, sentinel *Node) bool {
	ask := func(what string) []map[string]string {
		cmd := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", what, Service)
		_ = sentinel.Process(ctx, cmd) // No answer reads as not ready.
		return cmd.Val()
	}
	master := redis.NewMapStringStringCmd(ctx, "SENTINEL", "MASTER", Service)
	if sentinel.Process(ctx, master) != nil || master.Val()["flags"] != "master" || master.Val()["port"] != Port(r.Master.Announced) {
		return false
	}
	replicas := ask("REPLICAS")
	return len(ask("SENTINELS")) == 2 && len(replicas) == 2 && all(replicas, func(replica map[string]string) bool {
		return replica["flags"] == "slave" && replica["master-link-status"] == "ok" && replica["master-port"] == Port(r.Master.Announced)
	})
}

// findMaster takes the first Sentinel's word for which server is the master.
func (r *Rig) findMaster(ctx context.Context) {
	address, _ := r.Sentinels[0].Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", Service).StringSlice()
	if i := slices.IndexFunc(r.Servers, func(n *Node) bool { return n.Announced == strings.Join(address, ":") }); i >= 0 {
		r.Master = r.Servers[i]
	}
}

// AwaitPromotion waits until Sentinel names another master.
func (r *Rig) AwaitPromotion(ctx context.Context) error {
	old := r.Master
	return await(ctx, "Sentinel to promote a replica", func() bool {
		r.findMaster(ctx)
		return r.Master != old
	})
}

// AwaitReplicas waits until both replicas have all that the master has now.
func (r *Rig) AwaitReplicas(ctx context.Context) error {
	target, err := strconv.ParseInt(r.Master.Replication(ctx)["master_repl_offset"], 10, 64)
	if err != nil {
		return fmt.Errorf("read the master's offset: %w", err)
	}
	return await(ctx, "the replicas to catch up", func() bool {
		return all(r.Replicas(), func(n *Node) bool {
			offset, err := strconv.ParseInt(n.Replication(ctx)["slave_repl_offset"], 10, 64)
			return err == nil && offset >= target
		})
	})
}

// NewClient returns a client that asks the Sentinels for the master. It never sends a command twice.
func (r *Rig) NewClient() *redis.Client {
	options := &redis.FailoverOptions{MasterName: Service, MaxRetries: -1, DialerRetries: 1, ReadTimeout: 2 * time.Second}
	for _, n := range r.Sentinels {
		options.SentinelAddrs = append(options.SentinelAddrs, n.Address)
	}
	return redis.NewFailoverClient(options)
}

// Crash kills the master once it has acknowledged some writes, waits for the
// writers to find the next, and starts the old one again from its config file.
func (r *Rig) Crash(ctx context.Context, load *Load, writes int) error {
	if err := load.Await(ctx, writes); err != nil {
		return err
	}
	if err := r.Settle(ctx); err != nil {
		return err
	}
	old := r.Master
	old.kill()
	if err := r.AwaitPromotion(ctx); err != nil {
		return err
	}
	if err := load.Await(ctx, writes); err != nil {
		return err
	}
	return old.start(ctx)
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func await(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ; !done(); time.Sleep(10 * time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return fmt.Errorf("wait for %s: %w", what, err)
		}
	}
	return nil
}
