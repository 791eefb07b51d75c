package tests

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A streamGenerator makes stream commands whose effects do not depend on the clock:
// ids lie in the future, and idle times are none or years.
type streamGenerator struct {
	*rand.Rand
	ms int
	// portable leaves out what Redis 7.0 or Valkey could not be sent by a master.
	portable bool
}

const futureMs = 9_000_000_000_000

func newStreamGenerator(seed uint64, portable bool) *streamGenerator {
	return &streamGenerator{Rand: rand.New(rand.NewPCG(seed, 0)), ms: futureMs, portable: portable}
}

func (g *streamGenerator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// expand fills in a pattern. Its words are options in [], choices split by |, and the names below.
func (g *streamGenerator) expand(pattern string) (args []string) {
	for word := range strings.FieldsSeq(pattern) {
		if optional := strings.Trim(word, "[]"); optional != word && g.IntN(2) == 0 {
			continue
		}
		for part := range strings.SplitSeq(g.oneOf(strings.Split(strings.Trim(word, "[]"), "|")...), ",") {
			args = append(args, g.fill(part)...)
		}
	}
	return args
}

func (g *streamGenerator) fill(name string) []string {
	recent := strconv.Itoa(g.ms - g.IntN(1+g.IntN(25)))
	switch name {
	case "key":
		return g.expand("s|s|s|s|s|t")
	case "group":
		return g.expand("g|g|g|h")
	case "consumer":
		return []string{fmt.Sprint("c", g.IntN(1+g.IntN(14)))}
	case "n":
		return []string{strconv.Itoa(g.IntN(1 + g.IntN(30)))}
	case "idle":
		return g.expand("0|0|1000000000")
	case "id":
		return []string{recent + g.oneOf("", "-0", "-0", "-1")}
	case "ids":
		return g.expand("id [id] [id] [id]")
	case "counted":
		ids := g.fill("ids")
		return append([]string{"IDS", strconv.Itoa(len(ids))}, ids...)
	case "bound":
		return []string{g.oneOf("", "(") + g.fill("id")[0]}
	case "next":
		g.ms += g.IntN(3) / 2 * (1 + g.IntN(2))
		return []string{strconv.Itoa(g.ms) + g.oneOf("-*", "-*", "-*", "")}
	case "value":
		return []string{g.oneOf("", "v", "7", "-300", "5000", "100000", "9000000000", "007", strings.Repeat("x", g.IntN(140)))}
	case "pairs":
		return g.expand("a,value|a,value|a,value|a,value,b,value|value,value")
	case "policy":
		if g.portable {
			return g.expand("[KEEPREF|DELREF]")
		}
		return g.expand("[KEEPREF|DELREF|ACKED]")
	case "trim":
		return g.expand("MAXLEN,n|MAXLEN,=,n|MAXLEN,~,n|MAXLEN,~,n,LIMIT,n|MINID,id|MINID,~,id|MINID,~,id,LIMIT,n policy")
	}
	return []string{name}
}

const streamSettingsPattern = "XCFGSET key [IDMP-DURATION,500] [IDMP-MAXSIZE,n]"

var (
	// commonStreamPatterns are known to every server.
	commonStreamPatterns = append(slices.Repeat([]string{"XADD key next pairs"}, 14),
		"XADD key [NOMKSTREAM] MAXLEN [~] 40 next pairs", "XDEL key ids", "XLEN key",
		"XRANGE key -|bound +|bound [COUNT,n]", "XREVRANGE key +|bound -|bound [COUNT,n]",
		"XREAD [COUNT,n] STREAMS s t id|$|0 id|$|+",
		"XGROUP CREATE key group id|$|0 [MKSTREAM] [ENTRIESREAD,n]", "XGROUP SETID key group id|$|0 [ENTRIESREAD,n]",
		"XGROUP CREATECONSUMER|DELCONSUMER key group consumer",
		"XREADGROUP GROUP group consumer [COUNT,n] STREAMS key >", "XREADGROUP GROUP group consumer COUNT 2 [NOACK] STREAMS key >",
		"XREADGROUP GROUP group consumer [COUNT,n] STREAMS s key > >", "XACK key group ids",
		"XCLAIM key group consumer idle ids [TIME,n] [RETRYCOUNT,n] [FORCE] [JUSTID] [LASTID,id]",
		"XAUTOCLAIM key group consumer idle 0|bound [COUNT,n] [JUSTID]",
		"XPENDING key group", "XPENDING key group [IDLE,idle] -|bound +|bound n [consumer]",
		"XINFO STREAM key [FULL|FULL,COUNT,n]", "XINFO GROUPS key", "XINFO CONSUMERS key group",
	)
	// newerStreamPatterns can be logged in forms that every server knows.
	newerStreamPatterns = []string{
		"XADD key trim next pairs", "XTRIM key trim", "XDELEX key [KEEPREF|DELREF|ACKED] counted", "XACKDEL key group [KEEPREF|DELREF|ACKED] counted",
		"XREADGROUP GROUP group consumer [COUNT,n] STREAMS key 0|id", "XREADGROUP GROUP group consumer [COUNT,n] CLAIM idle [NOACK] STREAMS key >|>|0",
	}
	novelStreamPatterns = []string{
		"XNACK key group SILENT|FAIL|FATAL counted [RETRYCOUNT,n] [FORCE]", "XIDMPRECORD key consumer n id",
		"XADD key IDMP,consumer,n|IDMPAUTO,consumer [MAXLEN,30] * pairs",
	}
	// mixedStreamPatterns are for the generator of all commands, which keeps them from blocking.
	mixedStreamPatterns = []string{
		"XREAD BLOCK n STREAMS key id|$", "XREADGROUP GROUP group consumer BLOCK n STREAMS key >", "XINFO HELP", "XGROUP HELP",
		"XCLAIM key group consumer 0 ids IDLE 0", streamSettingsPattern,
	}
	rareStreamPatterns = []string{
		"DEL key", "COPY s t REPLACE", "RENAME t s", "XGROUP DESTROY key group", "XSETID key id [ENTRIESADDED,1000] [MAXDELETEDID,id]",
	}
)

// next returns commands from some patterns.
func (g *streamGenerator) next(patterns []string) [][]string {
	switch n := g.IntN(100); {
	case n < 2:
		patterns = rareStreamPatterns
	case n == 2 && !g.portable:
		patterns = []string{streamSettingsPattern}
	}
	args := g.expand(g.oneOf(patterns...))
	if slices.Contains(args, "*") {
		return [][]string{aheadOfTheClock(args[1]), args}
	}
	return [][]string{args}
}

// aheadOfTheClock makes a stream number its entries without the time.
func aheadOfTheClock(key string) command {
	return command{"XADD", key, strconv.Itoa(futureMs), "a", "first"}
}

// mangle spoils a command in some way.
func (g *streamGenerator) mangle(args []string) []string {
	at := 1 + g.IntN(len(args)-1)
	odd := g.oneOf("", "x", "-1", "-", "+", "$", ">", "(", "(-", "1-x", "1-2-3", "0-0", "~", "=", "COUNT", "LIMIT", "IDS", "ACKED", "FORCE", "NOACK",
		"(18446744073709551615-18446744073709551615", "(0-0", "18446744073709551616", "text", "MKSTREAM", "STREAMS", "MAXLEN", "IDLE")
	switch g.IntN(3) {
	case 0:
		return slices.Delete(args, at, at+1)
	case 1:
		return slices.Insert(args, at+g.IntN(2), odd)
	}
	args[at] = odd
	return args
}
