//go:build linux

package main

import "strings"

// familyRows times each family of commands on a small and on a large value.
func familyRows(n func(int) int) (rows []row) {
	const (
		text   = "SET a:{k} {v}"
		hash   = "HSET a:{k} field:{m} {v}"
		list   = "RPUSH a:{k} item:{m}"
		number = "RPUSH a:{k} {s}"
		set    = "SADD a:{k} item:{m}"
		ints   = "SADD a:{k} {s}"
		zset   = "ZADD a:{k} {s} item:{m}"
		ties   = "ZADD a:{k} 0 item:{m}"
	)
	for _, f := range []struct {
		name, fill, commands string
		whole                bool // its cost grows with the value
	}{
		{"get", text, "GET a:{k}", true},
		{"set", text, text, true},
		{"setrange", text, "SETRANGE a:{k} 5 hello; GETRANGE a:{k} 0 20", false},
		{"bitcount", text, "BITCOUNT a:{k}", true},
		{"bitop", text, "BITOP OR out a:{k} a:{k}", true},
		{"bitfield", text, "BITFIELD a:{k} INCRBY u16 8 1 GET i32 40", false},
		{"expire", text, "EXPIRE a:{k} 1000; TTL a:{k}; PERSIST a:{k}", false},
		{"hget-hset", hash, "HGET a:{k} field:{m}; " + hash, false},
		{"hgetall", hash, "HGETALL a:{k}", true},
		{"hscan", hash, "HSCAN a:{k} 0 COUNT 50", false},
		{"lindex", list, "LINDEX a:{k} 5; LINDEX a:{k} -5", false},
		{"lpos", list, "LPOS a:{k} item:{m}", true},
		{"lrem", list, "LREM a:{k} 1 item:{m}; " + list, true},
		{"lmove", list, "LMOVE a:{k} a:{k} LEFT RIGHT", false},
		{"sort", number, "SORT a:{k} LIMIT 0 10", true},
		{"spop", set, "SPOP a:{k}; SADD a:{k} new:{s}", false},
		{"srandmember", set, "SRANDMEMBER a:{k} 5", false},
		{"smembers", ints, "SMEMBERS a:{k}", true},
		{"sinterstore", set, "SINTERSTORE out a:{k} a:{k}", true},
		{"sunion", ints, "SUNION a:{k} a:{k}", true},
		{"sinter-ints", ints, "SINTER a:{k} a:{k}", true},
		{"copy", set, "COPY a:{k} out REPLACE", true},
		{"zscore", zset, "ZSCORE a:{k} item:{m}", false},
		{"zpop", zset, "ZPOPMIN a:{k}; ZADD a:{k} {s} new:{s}", false},
		{"zcount", zset, "ZCOUNT a:{k} {s} {s}", false},
		{"zscan", zset, "ZSCAN a:{k} 0 COUNT 50", false},
		{"zlex", ties, "ZRANGE a:{k} [item:{m} + BYLEX LIMIT 0 5; ZREM a:{k} item:{m}; " + ties, false},
		{"zunionstore", zset, "ZUNIONSTORE out 2 a:{k} a:{k}", true},
		{"zinter", zset, "ZINTER 2 a:{k} a:{k} WITHSCORES", true},
	} {
		small := row{name: "small/" + f.name, keys: n(20_000), members: 10, fill: f.fill, commands: strings.Split(f.commands, "; ")}
		large := small
		large.name, large.keys, large.members = "large/"+f.name, 4, n(50_000)
		if f.fill == text {
			small.members, large.members, large.keys, large.value = 1, 1, 50, 1<<20
		}
		if f.whole {
			large.depth, large.conns = 1, 2
		}
		rows = append(rows, small, large)
	}
	return append(rows,
		row{name: "small/incrbyfloat", keys: n(20_000), commands: []string{"INCRBYFLOAT a:{k} 1.25"}},
		row{name: "small/publish", keys: 100, commands: []string{"PUBLISH a:{k} {v}"}},
		row{name: "large/scan", keys: n(500_000), fill: text, commands: []string{"SCAN {s} COUNT 100"}, depth: 4},
		row{name: "large/keys", keys: n(100_000), fill: text, commands: []string{"KEYS *99"}, depth: 1, conns: 2})
}
