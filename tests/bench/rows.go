//go:build linux

package main

// A row is one workload. In a command, {k} stands for a key number, {m} for a
// member number, {s} for a score and {v} for a value. A fill covers every
// key and member once; the timed commands draw them at random. Only a space
// separates arguments.
type row struct {
	name          string
	keys, members int
	fill          string
	commands      []string
	depth         int      // 0: the -depth flag
	conns         int      // 0: the -conns flag
	value         int      // 0: the -value flag
	config        []string // nil: no append-only file
	cpus          string   // "": the -cpus flag
	prepare       func(*server) (undo func(), err error)
	measure       func(row, []string) ([]figure, error)
}

func rows() []row {
	n := func(count int) int { return max(1, int(float64(count)**scale)) }
	do := func(commands ...string) []string { return commands }
	million := n(1_000_000)
	const (
		strs  = "SET key:{k} {v}"
		users = "HSET user:{k} name {v} age {s} city {s} visits {s} score {s}"
		tags  = "SADD tag:{k} item:{m}"
		board = "ZADD board:{k} {s} player:{m}"
		queue = "RPUSH queue:{k} {v}"
	)
	everysec := do("--appendonly", "yes", "--appendfsync", "everysec")
	always := do("--appendonly", "yes", "--appendfsync", "always")
	asShipped := []string{} // each server keeps its own default durability

	speed := []row{
		{name: "piped/get", keys: million, fill: strs, commands: do("GET key:{k}")},
		{name: "piped/set", keys: million, fill: strs, commands: do(strs)},
		{name: "piped/set-ex", keys: million, fill: strs, commands: do(strs + " EX 3600")},
		{name: "piped/incr", keys: million, fill: "INCR n:{k}", commands: do("INCR n:{k}")},
		{name: "piped/mget-5", keys: million, fill: strs, commands: do("MGET key:{k} key:{k} key:{k} key:{k} key:{k}")},
		{name: "piped/multi-exec", keys: million, fill: "INCR n:{k}", commands: do("MULTI", "INCR n:{k}", "DECR n:{k}", "EXEC")},
		{name: "piped/lpush-rpop", keys: 1, members: n(100_000), fill: queue, commands: do("LPUSH queue:{k} {v}", "RPOP queue:{k}")},
		{name: "piped/lrange-50", keys: n(2000), members: 200, fill: queue, commands: do("LRANGE queue:{k} 0 49")},
		{name: "piped/hincrby", keys: n(300_000), fill: users, commands: do("HINCRBY user:{k} visits 1")},
		{name: "piped/hgetall", keys: n(300_000), fill: users, commands: do("HGETALL user:{k}")},
		{name: "piped/sadd-srem", keys: 100, members: n(10_000), fill: tags, commands: do(tags, "SREM tag:{k} item:{m}")},
		{name: "piped/sismember", keys: 100, members: n(10_000), fill: tags, commands: do("SISMEMBER tag:{k} item:{m}")},
		{name: "piped/sintercard", keys: n(1000), members: 500, fill: tags, commands: do("SINTERCARD 2 tag:{k} tag:{k}"), depth: 4},
		{name: "piped/zadd", keys: 1, members: million, fill: board, commands: do(board)},
		{name: "piped/zincrby", keys: 1, members: million, fill: board, commands: do("ZINCRBY board:{k} 100 player:{m}")},
		{name: "piped/zrevrank", keys: 1, members: million, fill: board, commands: do("ZREVRANK board:{k} player:{m}")},
		{name: "piped/zrange-20", keys: 1, members: million, fill: board, commands: do("ZRANGE board:{k} {s} +inf BYSCORE LIMIT 0 20 WITHSCORES")},

		{name: "single/get", keys: million, fill: strs, commands: do("GET key:{k}"), depth: 1},
		{name: "single/set", keys: million, fill: strs, commands: do(strs), depth: 1},
		{name: "single/zincrby", keys: 1, members: million, fill: board, commands: do("ZINCRBY board:{k} 100 player:{m}"), depth: 1},
		{name: "single/get-16k", keys: n(20_000), fill: strs, commands: do("GET key:{k}"), depth: 1, value: 16 << 10},

		{name: "aof/everysec", keys: million, fill: strs, commands: do(strs), config: everysec},
		{name: "aof/always", keys: n(100_000), fill: strs, commands: do(strs), config: always},
		{name: "aof/always-single", keys: n(100_000), fill: strs, commands: do(strs), config: always, depth: 1},

		{name: "defaults/set", keys: million, fill: strs, commands: do(strs), config: asShipped},
		{name: "defaults/set-single", keys: million, fill: strs, commands: do(strs), config: asShipped, depth: 1},

		{name: "replica/set", keys: million, fill: strs, commands: do(strs), prepare: addReplica},
	}
	memory := []row{
		{name: "memory/strings", keys: 3 * million, fill: strs},
		{name: "memory/strings-ttl", keys: 3 * million, fill: strs + " EX 3600"},
		{name: "memory/small-hashes", keys: million, fill: users},
		{name: "memory/queue", keys: 1, members: 3 * million, fill: queue},
		{name: "memory/tags", keys: 300, members: n(10_000), fill: tags},
		{name: "memory/leaderboard", keys: 1, members: 2 * million, fill: board},
		{name: "integers/sets-of-20", keys: n(200_000), members: 20, fill: "SADD ids:{k} {s}"},
		{name: "integers/sets-of-500", keys: n(20_000), members: 500, fill: "SADD ids:{k} {s}"},
	}
	speed = append(speed, familyRows(n)...)
	for i := range speed {
		speed[i].measure = measureSpeed
	}
	for i := range memory {
		memory[i].measure = measureMemory
	}
	return append(append(speed, memory...),
		row{name: "producer/1-worker", conns: 1, config: asShipped, measure: measureProducer},
		row{name: "producer/100-workers", conns: 100, config: asShipped, measure: measureProducer},
		row{name: "producer/everysec", conns: 100, config: everysec, measure: measureProducer},
		row{name: "stall/nothing", commands: do("PING"), measure: measureStall},
		row{name: "stall/delete", keys: 1, members: 10 * million, fill: board, commands: do("DEL board:10000000"), measure: measureStall},
		row{name: "stall/expire", keys: 1, members: 10 * million, fill: tags, commands: do("PEXPIRE tag:10000000 50"), measure: measureStall},
		row{name: "stall/save", keys: 1, members: 10 * million, fill: board, commands: do(board), depth: 1, conns: 4, measure: measureSaveStall},
		row{name: "replay", keys: 4 * million, fill: strs, config: everysec, measure: measureReplay},
		row{name: "replica/full-sync", keys: 4 * million, fill: strs, measure: measureFullSync},
		row{name: "expiry/delay", keys: 10 * million, measure: measureExpiryDelay},
		row{name: "snapshot", keys: 4 * million, fill: strs, commands: do(strs), measure: measureSnapshot})
}
