//go:build linux

package main

import "fmt"

const (
	strs  = "SET key:{k} {v}"
	get   = "GET key:{k}"
	users = "HSET user:{k} name {v} age {s} city {s} visits {s} score {s}"
	tags  = "SADD tag:{k} item:{m}"
	board = "ZADD board:{k} {s} player:{m}"
	queue = "RPUSH queue:{k} {v}"

	everysec = "--appendonly yes --appendfsync everysec"
	always   = "--appendonly yes --appendfsync always"

	million = 1_000_000
)

// headlineRows are the commonest commands, with and without pipelining, durability and TLS.
func headlineRows(o options) []row {
	n := o.scaled
	var (
		texts    = data{keys: n(million), fill: strs}
		synced   = data{keys: n(100_000), fill: strs, config: always}
		shipped  = data{keys: n(million), fill: strs, asShipped: true}
		secure   = data{keys: n(million), fill: strs, tls: true}
		counters = data{keys: n(million), fill: "INCR n:{k}"}
		profiles = data{keys: n(300_000), fill: users}
		tagged   = data{keys: 100, members: n(10_000), fill: tags}
		ranked   = data{members: n(million), fill: board}
	)
	all := []row{
		{name: "piped/get", data: texts, commands: get},
		{name: "acl/get", data: texts, commands: get, greeting: "ACL SETUSER app on >secret ~cart:* ~session:* ~key:* +@read; AUTH app secret"},
		{name: "piped/set", data: texts, commands: strs},
		{name: "piped/set-ex", data: texts, commands: strs + " EX 3600", alone: true},
		{name: "piped/incr", data: counters, commands: "INCR n:{k}"},
		{name: "piped/mget-5", data: texts, commands: "MGET key:{k} key:{k} key:{k} key:{k} key:{k}"},
		{name: "piped/multi-exec", data: counters, commands: "MULTI; INCR n:{k}; DECR n:{k}; EXEC"},
		{name: "piped/lpush-rpop", data: data{members: n(100_000), fill: queue}, commands: "LPUSH queue:{k} {v}; RPOP queue:{k}"},
		{name: "piped/lrange-50", data: data{keys: n(2000), members: 200, fill: queue}, commands: "LRANGE queue:{k} 0 49"},
		{name: "piped/hincrby", data: profiles, commands: "HINCRBY user:{k} visits 1"},
		{name: "piped/hgetall", data: profiles, commands: "HGETALL user:{k}"},
		{name: "piped/sismember", data: tagged, commands: "SISMEMBER tag:{k} item:{m}"},
		{name: "piped/sadd-srem", data: tagged, commands: tags + "; SREM tag:{k} item:{m}"},
		{name: "piped/sintercard", data: data{keys: n(1000), members: 500, fill: tags}, commands: "SINTERCARD 2 tag:{k} tag:{k}", depth: 4},
		{name: "piped/zrevrank", data: ranked, commands: "ZREVRANK board:{k} player:{m}"},
		{name: "piped/zrange-20", data: ranked, commands: "ZRANGE board:{k} {s} +inf BYSCORE LIMIT 0 20 WITHSCORES"},
		{name: "piped/zadd", data: ranked, commands: board},
		{name: "piped/zincrby", data: ranked, commands: "ZINCRBY board:{k} 100 player:{m}"},

		{name: "single/get", data: texts, commands: get, depth: 1},
		{name: "single/set", data: texts, commands: strs, depth: 1},
		{name: "single/zincrby", data: ranked, commands: "ZINCRBY board:{k} 100 player:{m}", depth: 1},
		{name: "single/get-16k", data: data{keys: n(20_000), fill: strs, value: 16 << 10}, commands: get, depth: 1},

		{name: "aof/everysec", data: texts.with(everysec), commands: strs},
		{name: "aof/always", data: synced, commands: strs},
		{name: "aof/always-single", data: synced, commands: strs, depth: 1},
		{name: "defaults/set", data: shipped, commands: strs},
		{name: "defaults/set-single", data: shipped, commands: strs, depth: 1},
		{name: "replica/set", data: data{keys: n(million), fill: strs, replica: true}, commands: strs},

		{name: "more/xadd", data: data{keys: 100}, commands: "XADD log:{k} MAXLEN ~ 10000 * event {v}", replies: anyNumbers},
		{name: "more/eval", data: counters,
			commands: `EVAL "local n=redis.call('INCR',KEYS[1]) if n>1e9 then redis.call('DEL',KEYS[1]) end return n" 1 n:{k}`},

		{name: "tls/get", data: secure, commands: get},
		{name: "tls/set", data: secure, commands: strs},
	}
	for i := range all {
		all[i].headline = true
	}
	return all
}

// variedRows change one thing at a time from the headline rows, or need more than one kind of client.
func variedRows(o options) (all []row) {
	n := o.scaled
	texts := data{keys: n(million), fill: strs}
	for _, c := range []struct{ name, commands string }{{"get", get}, {"set", strs}} {
		all = append(all, row{name: "zipf/" + c.name, data: texts, commands: c.commands, zipf: true})
		for _, depth := range []int{1, 8, 64} {
			all = append(all, row{name: fmt.Sprintf("depth/%s/%d", c.name, depth), data: texts, commands: c.commands, depth: depth})
		}
	}
	for _, conns := range []int{1, 10, 500, 5000} {
		all = append(all,
			row{name: fmt.Sprint("connections/piped/", conns), data: texts, commands: get, conns: conns, headline: conns > 100},
			row{name: fmt.Sprint("connections/single/", conns), data: texts, commands: get, conns: conns, depth: 1, headline: conns > 100})
	}
	for _, subscribers := range []int{0, 1, 10, 1000} {
		all = append(all, row{name: fmt.Sprint("pubsub/subscribers/", subscribers), commands: "PUBLISH news {v}",
			conns: 4, audience: subscribers, listen: "SUBSCRIBE news", alone: true})
	}
	for _, subscribers := range []int{10, 100} {
		all = append(all, row{name: fmt.Sprint("pubsub/patterns/", subscribers), commands: "PUBLISH news:{s} {v}",
			conns: 4, audience: subscribers, listen: "PSUBSCRIBE news:*; PSUBSCRIBE user:{c}:*; PSUBSCRIBE *:{c}:alert", alone: true})
	}
	for _, workers := range []int{10, 100, 1000} {
		all = append(all, row{name: fmt.Sprint("queue/workers/", workers), commands: "LPUSH jobs {v}; BRPOP jobs 0",
			conns: 1, audience: workers, load: (*crowd).feedWorkers, alone: true})
	}

	// Each of the ten entries of a batch has the batch's number as the first part of its id.
	var tenEntries, tenIDs string
	for i := 1; i <= 10; i++ {
		tenEntries += fmt.Sprintf("; XADD a:{k} {m}-%d job {v}", i)
		tenIDs += fmt.Sprintf(" {M}-%d", i)
	}
	var (
		unequal  = data{members: n(million), fill: "SADD big item:{m}", extra: "SADD few:{m} item:{s}; SADD some item:{s}", extraMembers: 1000}
		integers = data{members: n(million), fill: "SADD big {m}", extra: "SADD some {s}", extraMembers: 1000}
	)
	return append(all,
		row{name: "algebra/sinter/1-with-1m", data: unequal, commands: "SINTER big few:10000000"},
		row{name: "algebra/sinter/1k-with-1m", data: unequal, commands: "SINTER big some", replies: anyOrder, conns: 4, depth: 4},
		row{name: "algebra/sdiff/1k-with-1m", data: unequal, commands: "SDIFF some big", replies: anyOrder, conns: 4, depth: 4},
		row{name: "algebra/sinter-integers/1k-with-1m", data: integers, commands: "SINTER big some", replies: anyOrder, conns: 4, depth: 4},
		row{name: "scan/keys", data: texts, commands: "SCAN 0 COUNT 100", replies: anyContent, conns: 8, depth: 1, load: (*crowd).followCursors},
		row{name: "scan/set", data: unequal, commands: "SSCAN big 0 COUNT 100", replies: anyContent, conns: 8, depth: 1, load: (*crowd).followCursors},
		row{name: "streams/xreadgroup-xack-by-10", data: data{keys: 100, members: n(200), fill: tenEntries[2:], extra: "XGROUP CREATE a:{k} g 0"},
			commands: "XGROUP SETID a:{k} g {m}-0; XREADGROUP GROUP g w COUNT 10 STREAMS a:{K} >; XACK a:{K} g" + tenIDs},
		row{name: "streams/xadd-xreadgroup-xack", data: data{keys: 50, fill: "XGROUP CREATE a:{k} g 0 MKSTREAM"}, conns: 50,
			commands: "XADD a:{c} MAXLEN ~ 1000 {i}-1 job {v}; XREADGROUP GROUP g w COUNT 1 STREAMS a:{c} >; XACK a:{c} g {i}-1"},
		row{name: "compute/lua", commands: `EVAL "local n=0 for i=1,10000 do n=(n*31+i)%1000003 end return n" 0`, conns: 4, depth: 1},
	)
}

func memoryRows(o options) []row {
	n := o.scaled
	all := []row{
		{name: "memory/strings", data: data{keys: n(3 * million), fill: strs}},
		{name: "memory/strings-ttl", data: data{keys: n(3 * million), fill: strs + " EX 3600"}},
		{name: "memory/small-hashes", data: data{keys: n(million), fill: users}},
		{name: "memory/queue", data: data{members: n(3 * million), fill: queue}},
		{name: "memory/tags", data: data{keys: 300, members: n(10_000), fill: tags}},
		{name: "memory/leaderboard", data: data{members: n(2 * million), fill: board}},
		{name: "footprint/sets-of-20-integers", data: data{keys: n(100_000), members: 20, fill: "SADD ids:{k} {s}"}},
		{name: "footprint/sets-of-500-integers", data: data{keys: n(8000), members: 500, fill: "SADD ids:{k} {s}"}},
		{name: "footprint/stream", data: data{members: n(million), fill: "XADD log * event {v} user {s}"}},
	}
	for i := range all {
		all[i].apart = measureMemory
	}
	for _, t := range []struct {
		name     string
		data     data
		commands string
	}{
		{"strings", data{keys: n(300_000), fill: strs}, get + "; " + strs},
		{"hash", data{members: n(200_000), fill: "HSET a field:{m} {v}"}, "HGET a field:{m}; HSET a field:{m} {v}"},
		{"sorted-set", data{members: n(200_000), fill: board}, "ZRANK board:{k} player:{m}; " + board},
	} {
		all = append(all, row{name: "tenfold/" + t.name, data: t.data, commands: t.commands, roundsFactor: 5, apart: measureTenfold})
	}
	limit := func(bytes int) int { return max(16<<20, n(bytes)) }
	cache := data{keys: n(2 * million), value: 100}
	return append(all,
		row{name: "footprint/after-deleting", data: data{keys: n(2 * million), value: 100, fill: strs}, apart: measureAfterDeleting},
		row{name: "footprint/idle-connections", conns: n(10_000), data: data{config: "--maxclients 11000"}, apart: measureIdleConnections},
		row{name: "eviction/set", data: data{keys: n(million), value: 100, fill: strs, config: evicting("allkeys-lru", limit(64<<20))},
			commands: "SET new:{i} {v}", headline: true},
		row{name: "eviction/hit-rate-lru", data: cache, apart: measureHitRate("allkeys-lru", limit(48<<20))},
		row{name: "eviction/hit-rate-lfu", data: cache, apart: measureHitRate("allkeys-lfu", limit(48<<20))},
		row{name: "eviction/shifting-sizes-random", apart: measureShiftingSizes("allkeys-random", limit(1<<30), 400, 4000, 20_000)},
		// Under LRU, Redis refuses writes now and then if sizes shift much further than this.
		row{name: "eviction/shifting-sizes-lru", apart: measureShiftingSizes("allkeys-lru", limit(1<<30), 900, 2500, 1500), onRequest: true},
	)
}

func latencyRows(o options) []row {
	n := o.scaled
	texts := data{keys: n(million), fill: strs}
	hugeBoard := data{members: n(10 * million), fill: board}
	return []row{
		{name: "latency/get", data: texts, commands: get, depth: 1, headline: true, roundsFactor: 3, inTurn: measureLatency},
		{name: "latency/set-piped", data: texts, commands: strs, headline: true, roundsFactor: 3, inTurn: measureLatency},
		{name: "growth", data: data{keys: n(20 * million)}, commands: "SET key:{i} {v}", apart: measureGrowth},
		{name: "expiry/storm", data: data{keys: n(500_000), fill: strs}, apart: measureExpiryStorm},
		{name: "expiry/delay", data: data{keys: n(10 * million)}, apart: measureExpiryDelay, onRequest: true},
		{name: "stall/nothing", commands: "PING", apart: measureStall, onRequest: true},
		{name: "stall/delete", data: hugeBoard, commands: "DEL board:{k}", apart: measureStall, onRequest: true},
		{name: "stall/expire", data: data{members: n(10 * million), fill: tags}, commands: "PEXPIRE tag:{k} 50", apart: measureStall, onRequest: true},
		{name: "stall/save", data: hugeBoard, commands: board, depth: 1, conns: 4, apart: measureSaveStall, onRequest: true},
	}
}

func persistenceRows(o options) []row {
	texts := data{keys: o.scaled(4 * million), fill: strs}
	return []row{
		{name: "producer/1-worker", data: data{asShipped: true}, conns: 1, apart: measureProducer},
		{name: "producer/100-workers", data: data{asShipped: true}, conns: 100, apart: measureProducer},
		{name: "producer/everysec", data: data{config: everysec}, conns: 100, apart: measureProducer},
		{name: "aof/replay", data: texts.with(everysec), apart: measureReplay, onRequest: true},
		{name: "replica/full-sync", data: texts, apart: measureFullSync, onRequest: true},
		{name: "snapshot", data: texts, commands: strs, depth: 4, apart: measureSnapshot},
	}
}
