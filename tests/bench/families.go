//go:build linux

package main

import (
	"crypto/sha1"
	"fmt"
	"math"
	"strings"
)

// A size is one of the three at which a family is measured.
type size struct {
	name string
	data
	depth, conns int // for commands whose cost grows with the size
}

// An exercise is some commands that leave their data about as large as they found it.
type exercise struct {
	name, commands string
	replies        likeness
	whole          bool // its cost grows with the size
}

// A family's exercises share their data, so those that change it at random come last.
type family struct {
	name        string
	sizes       []size
	fill, extra string
	greeting    string
	exercises   []exercise
}

// familyRows has a row named family/exercise/size for each of the three.
func familyRows(o options) (all []row) {
	for _, f := range families(o) {
		for _, s := range f.sizes {
			s.fill, s.extra = f.fill, f.extra
			// At this radius a search finds about a dozen places, however dense they are.
			radius := fmt.Sprintf("%.3f", 200/math.Sqrt(float64(max(1, s.members))))
			sized := strings.NewReplacer("<radius>", radius, "<members>", fmt.Sprint(s.members))
			for _, e := range f.exercises {
				r := row{name: f.name + "/" + e.name + "/" + s.name, data: s.data, commands: sized.Replace(e.commands),
					replies: e.replies, greeting: f.greeting}
				if e.whole {
					r.depth, r.conns = s.depth, s.conns
				}
				all = append(all, r)
			}
		}
	}
	return all
}

const (
	limiter     = "local n=redis.call('INCR',KEYS[1]) redis.call('PEXPIRE',KEYS[1],ARGV[1]) return n"
	loadScripts = `SCRIPT LOAD "` + limiter + `"; FUNCTION LOAD REPLACE "#!lua name=bench` + "\n" +
		`redis.register_function('limit',function(KEYS,ARGV) ` + limiter + ` end)"`
)

func families(o options) []family {
	n := o.scaled
	var (
		values = []size{
			{name: "16b", data: data{keys: n(200_000), value: 16}},
			{name: "1kib", data: data{keys: n(50_000), value: 1 << 10}},
			{name: "1mib", data: data{keys: n(50), value: 1 << 20}, depth: 1, conns: 4},
		}
		keyspaces = []size{
			{name: "10", data: data{keys: 10}},
			{name: "1k", data: data{keys: 1000}, depth: 4, conns: 8},
			{name: "1m", data: data{keys: n(million)}, depth: 1, conns: 2},
		}
		collections = []size{
			{name: "10", data: data{keys: n(20_000), members: 10}},
			{name: "1k", data: data{keys: n(200), members: 1000}, depth: 4, conns: 8},
			{name: "1m", data: data{members: n(million)}, depth: 1, conns: 2},
		}
		pairs = []size{collections[0], collections[1], {name: "100k", data: data{members: n(100_000)}, depth: 1, conns: 2}}
	)
	const (
		text    = "SET a:{k} {v}"
		counter = "SET a:{k} {s}"
		hash    = "HSET a:{k} field:{m} {v}"
		timed   = "HSETEX a:{k} EX {s} FIELDS 1 field:{m} {v}"
		zset    = "ZADD a:{k} {s} item:{m}"
		place   = "GEOADD a:{k} 10.{f} 45.{f} place:{m}"
		visit   = "PFADD a:{k} item:{m}"
	)
	return []family{
		{name: "strings", sizes: values, fill: text, exercises: []exercise{
			{name: "get", commands: "GET a:{k}", whole: true},
			{name: "set", commands: text, whole: true},
			{name: "setrange", commands: "SETRANGE a:{k} 5 hello; GETRANGE a:{k} 0 20"},
		}},
		{name: "bitmaps", sizes: values, fill: text, exercises: []exercise{
			{name: "bitcount", commands: "BITCOUNT a:{k}", whole: true},
			{name: "bitop", commands: "BITOP OR out a:{k} a:{k}", whole: true},
			{name: "setbit", commands: "SETBIT a:{k} 100 1; GETBIT a:{k} 77"},
			{name: "bitfield", commands: "BITFIELD a:{k} INCRBY u16 8 1 GET i32 40"},
		}},
		{name: "counters", sizes: keyspaces, fill: counter, exercises: []exercise{
			{name: "incrby", commands: "INCRBY a:{k} 7"},
		}},
		{name: "transactions", sizes: keyspaces, fill: counter, exercises: []exercise{
			{name: "multi", commands: "MULTI; INCR a:{k}; GET a:{k}; EXEC"},
			{name: "watch", commands: "WATCH a:{k}; GET a:{K}; MULTI; SET a:{K} {s}; EXEC"},
		}},
		{name: "keys", sizes: keyspaces, fill: counter, exercises: []exercise{
			{name: "exists", commands: "EXISTS a:{k}; TYPE a:{k}"},
			{name: "keys", commands: "KEYS *999", replies: anyOrder, whole: true},
			{name: "expire", commands: "EXPIRE a:{k} 1000; TTL a:{K}; PERSIST a:{K}", replies: anyNumbers},
			{name: "del-rename", commands: "DEL a:{k}; SET new:{c} {s}; RENAME new:{c} a:{K}"},
		}},
		{name: "scripts", sizes: keyspaces, fill: counter, greeting: loadScripts, exercises: []exercise{
			{name: "evalsha", commands: fmt.Sprintf("EVALSHA %x 1 a:{k} 3600000", sha1.Sum([]byte(limiter)))},
			{name: "fcall", commands: "FCALL limit 1 a:{k} 3600000"},
		}},
		{name: "counters", sizes: keyspaces, fill: counter + ".5", exercises: []exercise{
			{name: "incrbyfloat", commands: "INCRBYFLOAT a:{k} 1.25"},
		}},
		{name: "lists", sizes: collections, fill: "RPUSH a:{k} {r}", exercises: []exercise{
			{name: "lindex", commands: "LINDEX a:{k} 5; LINDEX a:{k} -5"},
			{name: "lrange", commands: "LRANGE a:{k} 0 9"},
			{name: "lpos", commands: "LPOS a:{k} 1", whole: true},
			{name: "sort", commands: "SORT a:{k} LIMIT 0 10", whole: true},
			{name: "lrem", commands: "RPUSH a:{k} last; LREM a:{K} 1 last", whole: true},
			{name: "lmove", commands: "LMOVE a:{k} a:{K} LEFT RIGHT"},
			{name: "lpush-rpop", commands: "LPUSH a:{k} {m}; RPOP a:{K}"},
		}},
		{name: "hashes", sizes: collections, fill: hash, exercises: []exercise{
			{name: "hget", commands: "HGET a:{k} field:{m}"},
			{name: "hgetall", commands: "HGETALL a:{k}", replies: anyOrder, whole: true},
			{name: "hscan", commands: "HSCAN a:{k} 0 COUNT 50", replies: anyContent},
			{name: "hset", commands: hash},
			{name: "hdel-hset", commands: "HDEL a:{k} field:{m}; HSET a:{K} field:{M} {v}"},
		}},
		{name: "field-deadlines", sizes: collections, fill: timed, exercises: []exercise{
			{name: "httl", commands: "HTTL a:{k} FIELDS 1 field:{m}", replies: anyNumbers},
			{name: "hexpire", commands: "HEXPIRE a:{k} {s} FIELDS 1 field:{m}"},
			{name: "hsetex", commands: timed},
		}},
		{name: "sets", sizes: collections, fill: "SADD a:{k} item:{m}", exercises: []exercise{
			{name: "sismember", commands: "SISMEMBER a:{k} item:{m}"},
			{name: "srandmember", commands: "SRANDMEMBER a:{k} 5", replies: anyNumbers},
			{name: "smembers", commands: "SMEMBERS a:{k}", replies: anyOrder, whole: true},
			{name: "copy", commands: "COPY a:{k} out REPLACE", whole: true},
			{name: "srem-sadd", commands: "SREM a:{k} item:{m}; SADD a:{K} item:{M}"},
			{name: "spop", commands: "SPOP a:{k}; SADD a:{K} item:{f}", replies: anyNumbers},
		}},
		{name: "sorted-sets", sizes: collections, fill: zset, exercises: []exercise{
			{name: "zscore", commands: "ZSCORE a:{k} item:{m}"},
			{name: "zrank", commands: "ZRANK a:{k} item:{m}"},
			{name: "zcount", commands: "ZCOUNT a:{k} {s} +inf"},
			{name: "zscan", commands: "ZSCAN a:{k} 0 COUNT 50", replies: anyContent},
			{name: "zadd", commands: zset},
			{name: "zpop", commands: "ZPOPMIN a:{k}; ZADD a:{K} {s} item:{f}"},
		}},
		{name: "sorted-sets", sizes: collections, fill: "ZADD a:{k} 0 item:{m}", exercises: []exercise{
			{name: "by-lex", commands: "ZRANGE a:{k} [item:{m} + BYLEX LIMIT 0 5; ZREM a:{k} item:{m}; ZADD a:{K} 0 item:{M}"},
		}},
		{name: "algebra", sizes: pairs, fill: "SADD a:{k} item:{m}; SADD b:{k} item:{r}", exercises: []exercise{
			{name: "sinterstore", commands: "SINTERSTORE out a:{k} b:{k}", whole: true},
			{name: "sdiff", commands: "SDIFF a:{k} b:{k}", replies: anyOrder, whole: true},
		}},
		{name: "algebra", sizes: pairs, fill: "SADD a:{k} {m}; SADD b:{k} {r}", exercises: []exercise{
			{name: "sinter-integers", commands: "SINTER a:{k} b:{k}", replies: anyOrder, whole: true},
			{name: "sunion-integers", commands: "SUNION a:{k} b:{k}", replies: anyOrder, whole: true},
		}},
		{name: "algebra", sizes: pairs, fill: zset + "; ZADD b:{k} {s} item:{r}", exercises: []exercise{
			{name: "zunionstore", commands: "ZUNIONSTORE out 2 a:{k} b:{k}", whole: true},
			{name: "zinter", commands: "ZINTER 2 a:{k} b:{k} WITHSCORES", whole: true},
		}},
		{name: "geo", sizes: collections, fill: place, exercises: []exercise{
			{name: "geodist", commands: "GEODIST a:{k} place:{m} place:{m}"},
			{name: "geosearch", commands: "GEOSEARCH a:{k} FROMLONLAT 10.{f} 45.{f} BYRADIUS <radius> km ASC COUNT 10"},
			{name: "geoadd", commands: place},
		}},
		{name: "hyperloglog", sizes: collections, fill: visit, exercises: []exercise{
			{name: "pfadd", commands: visit},
			{name: "pfcount", commands: "PFCOUNT a:{k}"},
			{name: "pfmerge", commands: "PFMERGE a:{k} a:{K}; PFCOUNT a:{K}", whole: true},
		}},
		{name: "streams", sizes: collections, fill: "XADD a:{k} {m}-1 event {v}", extra: "XGROUP CREATE a:{k} g 0", exercises: []exercise{
			{name: "xrange", commands: "XRANGE a:{k} {m} + COUNT 10"},
			// Moving the group back gives it an entry whose id is known, for as long as the row runs.
			{name: "xreadgroup-xack", commands: "XGROUP SETID a:{k} g {m}-0; XREADGROUP GROUP g w COUNT 1 STREAMS a:{K} >; XACK a:{K} g {M}-1"},
			{name: "xadd", commands: "XADD a:{k} MAXLEN ~ <members> * event {v}", replies: anyNumbers},
		}},
	}
}
