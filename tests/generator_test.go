package tests

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// command is a name and its arguments.
type command []string

func (c command) name() string { return strings.ToUpper(c[0]) }

func (c command) is(names ...string) bool { return slices.Contains(names, c.name()) }

// arg returns "" beyond the end, since a mutated command may be too short.
func (c command) arg(i int) string {
	if i < len(c) {
		return c[i]
	}
	return ""
}

func (c command) has(option string) bool {
	return slices.ContainsFunc(c[1:], func(arg string) bool { return strings.EqualFold(arg, option) })
}

func (c command) blocks() bool {
	return c.is("BLMOVE", "BLMPOP", "BLPOP", "BRPOP", "BRPOPLPUSH", "BZMPOP", "BZPOPMAX", "BZPOPMIN") ||
		c.is("XREAD", "XREADGROUP") && c.has("BLOCK")
}

func (c command) onStreams() bool { return strings.HasPrefix(c.name(), "X") }

// relayScripts run their arguments as a command.
var relayScripts = []string{
	"return redis.call(unpack(ARGV))",
	"return redis.pcall(unpack(ARGV))",
	"redis.setresp(3) return redis.call(unpack(ARGV))",
}

// relayed returns the command that one of relayScripts is given, and any other as it is.
func (c command) relayed() command {
	if c.is("EVAL", "EVAL_RO") {
		return c[3:]
	}
	return c
}

func (c command) timesFields() bool {
	return c.is("HEXPIRE", "HEXPIREAT", "HPEXPIRE", "HPEXPIREAT") ||
		c.is("HSETEX", "HGETEX") && slices.ContainsFunc([]string{"EX", "PX", "EXAT", "PXAT"}, c.has)
}

// needsRedis8 reports whether c can leave a stream that Redis 7.0 and Valkey cannot copy exactly.
func (c command) needsRedis8() bool {
	return c.is("XNACK", "XIDMPRECORD", "XCFGSET") ||
		c.is("XADD", "XTRIM") && slices.ContainsFunc([]string{"IDMP", "IDMPAUTO", "ACKED"}, c.has)
}

func (c command) String() string {
	var out []string
	for i, arg := range c {
		switch {
		case i == 24:
			return fmt.Sprintf("%s ... (%d arguments)", strings.Join(out, " "), len(c)-1)
		case len(arg) > 40:
			out = append(out, fmt.Sprintf("%q...%q(%d bytes)", arg[:8], arg[len(arg)-5:], len(arg)))
		case arg == "" || strings.Contains(arg, " ") || strconv.QuoteToASCII(arg) != `"`+arg+`"`:
			out = append(out, strconv.QuoteToASCII(arg))
		default:
			out = append(out, arg)
		}
	}
	return strings.Join(out, " ")
}

// term is a parsed piece of a syntax line: a word, or a bracket and the choices inside it.
type term struct {
	word    string
	choices [][]term
}

type syntax struct {
	keyType string
	terms   []term
	pattern string // in place of terms, for the streamGenerator
}

var syntaxToken = regexp.MustCompile(`\w+|\S`)

func parseChoices(tokens []string) (choices [][]term, rest []string) {
	var terms []term
	for len(tokens) > 0 {
		next := term{word: tokens[0]}
		tokens = tokens[1:]
		switch next.word {
		case "]", ")", "}":
			return append(choices, terms), tokens
		case "|":
			choices, terms = append(choices, terms), nil
			continue
		case "[", "(", "{":
			next.choices, tokens = parseChoices(tokens)
		}
		terms = append(terms, next)
	}
	return append(choices, terms), nil
}

// generator makes a sequence of commands that depends on its seed alone.
type generator struct {
	*rand.Rand
	syntaxes []syntax
	streams  *streamGenerator
	excluded func(command) bool  // nil if nothing is
	items    map[string][]string // what each key was lately given
	ttls     map[int]bool        // the relative deadlines given out

	// The state of the command being built.
	keyType string
	lastKey string
	numkeys int
	counted bool // the next {} takes numkeys turns
}

func newGenerator(seed uint64, wanted func(name string) bool) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), items: map[string][]string{}, ttls: map[int]bool{}}
	for _, f := range families {
		for _, line := range f.lines {
			if choices, _ := parseChoices(syntaxToken.FindAllString(line, -1)); wanted(choices[0][0].word) {
				g.syntaxes = append(g.syntaxes, syntax{keyType: f.keyType, terms: choices[0]})
			}
		}
	}
	g.streams = &streamGenerator{Rand: g.Rand, ms: futureMs}
	for _, pattern := range slices.Concat(allStreamPatterns, rareStreamPatterns, mixedStreamPatterns) {
		if name := syntaxToken.FindString(pattern); wanted(name) {
			g.syntaxes = append(g.syntaxes, syntax{keyType: "stream", pattern: pattern})
		}
	}
	return g
}

// next returns commands that leave the connection neither blocked nor inside a transaction.
func (g *generator) next() []command {
	switch n := g.IntN(100); {
	case n < 6:
		return g.fill()
	case n < 10:
		return g.transaction()
	}
	c, mutated := g.command()
	switch {
	case g.oneIn(10) && c.canBeRelayed():
		return []command{g.relay(c)}
	case c.blocks() && !c.onStreams() && !mutated && g.oneIn(2):
		// Whatever type the first key has after this, there is an answer at once.
		key := c[1]
		if c.is("BLMPOP", "BZMPOP") {
			key = c[3]
		}
		if strings.HasPrefix(c.name(), "BZ") {
			return []command{{"ZADD", key, "1", g.smallItem()}, c}
		}
		return []command{{"RPUSH", key, g.smallItem()}, c}
	case c.blocks() || len(queued(c)) > 1:
		return slices.Concat([]command{{"MULTI"}}, queued(c), []command{{"EXEC"}})
	default:
		return []command{c}
	}
}

// canBeRelayed reports whether c can be judged without a command before or after it.
func (c command) canBeRelayed() bool {
	return soloCheck(c) == nil && !orderFollowsEncoding(c) && len(queued(c)) == 1
}

func (g *generator) relay(c command) command {
	scripts := relayScripts
	if c.is("XINFO", "XREAD", "XREADGROUP", "LCS", "PUBSUB") {
		scripts = scripts[:2] // In RESP3 these give maps, whose order Lua does not keep.
	}
	return append(command{g.mostly("EVAL", "EVAL_RO"), g.pick(scripts...), "0"}, c...)
}

// mayLeaveExpiredKeys reports whether c can store a key whose deadline has already passed.
func (c command) mayLeaveExpiredKeys() bool {
	return c.is("MSETEX", "INCREX") && (c.has("EXAT") || c.has("PXAT"))
}

// queued adds what keeps the clock out of c's outcome. It touches expired keys within the
// transaction, before either server's sweeper can.
func queued(c command) []command {
	if c.mayLeaveExpiredKeys() {
		return []command{c, append(command{"EXISTS"}, c[1:]...)}
	}
	if c.is("XADD") && c.has("*") {
		return []command{aheadOfTheClock(c[1]), c}
	}
	return []command{c}
}

func (g *generator) transaction() []command {
	var out []command
	if g.oneIn(2) {
		// Only a real change may fail EXEC, so watch what some command may or may not change.
		if c, _ := g.command(); len(c) > 1 && !c.blocks() && len(queued(c)) == 1 {
			out = append(out, command{"WATCH", c[1], c.arg(2)}, c)
		}
	}
	out = append(out, command{"MULTI"})
	for range g.IntN(6) {
		if c, _ := g.command(); g.oneIn(10) && c.canBeRelayed() {
			out = append(out, g.relay(c))
		} else if soloCheck(c) == nil {
			out = append(out, queued(c)...)
		}
	}
	switch g.IntN(24) {
	case 0:
		return append(out, command{"DISCARD"}, command{"EXEC"})
	case 1:
		return append(out, command{"EXEC"}, command{"DISCARD"})
	case 2:
		return append(out, command{"EXEC", "now"}, command{"DISCARD"})
	case 3:
		out = append(out, command{g.pick("MULTI", "NOSUCHCOMMAND")})
	}
	return append(out, command{"EXEC"})
}

// fill builds a collection near a size threshold, for the commands after it to push across.
func (g *generator) fill() []command {
	keyType := g.pick("list", "hash", "set", "zset", "zset", "lex", "string", "stream", "geo", "hll")
	key := keyType + ":" + strconv.Itoa(g.IntN(4))
	if keyType == "lex" {
		key = lexPrefix + strconv.Itoa(g.IntN(2))
	}
	g.lastKey = key
	if keyType == "string" {
		return []command{{"MSET", key, g.item(), lexPrefix + "string", "text"}}
	}
	if keyType == "stream" {
		return g.fillStream()
	}
	members := g.members(fillSizes[g.IntN(len(fillSizes))])
	g.items[key] = members

	name := map[string]string{"list": "RPUSH", "hash": "HSET", "set": "SADD", "zset": "ZADD", "lex": "ZADD", "geo": "GEOADD", "hll": "PFADD"}[keyType]
	c, scores := command{name, key}, 1<<(3*g.IntN(5))
	for _, member := range members {
		switch keyType {
		case "hash":
			c = append(c, member, g.smallItem())
		case "zset":
			c = append(c, strconv.FormatFloat(float64(g.IntN(scores)-scores/4)/4, 'f', -1, 64), member)
		case "geo":
			c = append(append(c, g.place()...), member)
		case "lex":
			c = append(c, "0", member)
		default:
			c = append(c, member)
		}
	}
	if g.oneIn(5) {
		return []command{c}
	}
	return []command{{"DEL", key}, c}
}

func (g *generator) fillStream() (out []command) {
	patterns := slices.Repeat([]string{"XADD s next pairs"}, 1<<g.IntN(6))
	for _, pattern := range append(patterns, "XGROUP CREATE s group 0", "XREADGROUP GROUP group consumer COUNT n STREAMS s >") {
		if c := g.nameStreams(g.streams.expand(pattern)); g.allows(c) {
			out = append(out, c)
		}
	}
	return out
}

// nameStreams puts this generator's keys in the place of the streamGenerator's.
func (g *generator) nameStreams(c command) command {
	for i, arg := range c {
		if n := slices.Index([]string{"s", "t"}, arg); n >= 0 {
			c[i] = g.mostly("stream:"+strconv.Itoa(n), g.key("stream"))
		}
	}
	return c
}

func (g *generator) place() []string { return randomPlace(g.Rand, 179, 80, math.Pow10(g.IntN(5)-2)) }

func (g *generator) allows(c command) bool { return g.excluded == nil || !g.excluded(c) }

func (g *generator) command() (c command, mutated bool) {
	for {
		s := g.syntaxes[g.IntN(len(g.syntaxes))]
		g.keyType = s.keyType
		if c = g.expand(nil, s.terms); s.pattern != "" {
			c = g.nameStreams(g.streams.expand(s.pattern))
		}
		// At the usual rate these would keep the databases nearly empty.
		if c.is("FLUSHALL", "FLUSHDB", "SWAPDB") && !g.oneIn(10) {
			continue
		}
		if mutated = g.oneIn(7); mutated && c.onStreams() {
			c = g.streams.mangle(c)
		} else if mutated {
			c = g.mutate(c, s)
		}
		if hasDefinedOutcome(c) && g.allows(c) {
			g.tame(c)
			return c, mutated
		}
	}
}

func (g *generator) expand(c command, terms []term) command {
	for _, t := range terms {
		turns := 1
		switch t.word {
		case "[":
			turns = g.IntN(2)
		case "(":
		case "{":
			if turns = g.numkeys; !g.counted {
				turns = 1 + g.IntN(4)
			}
			g.counted = false
		case "numkeys":
			g.numkeys, g.counted = 1+g.IntN(3), true
			c = append(c, strconv.Itoa(g.numkeys))
			continue
		case "place":
			c = append(c, g.place()...)
			continue
		case "weights":
			for range g.numkeys {
				c = append(c, g.float())
			}
			continue
		default:
			c = append(c, g.word(t.word))
			continue
		}
		for range turns {
			c = g.expand(c, t.choices[g.IntN(len(t.choices))])
		}
	}
	return c
}

func (g *generator) word(word string) string {
	switch lower := strings.ToLower(word); {
	case word == lower:
		return g.argument(word)
	case g.oneIn(10):
		return lower
	default:
		return word
	}
}

func (g *generator) mutate(c command, s syntax) command {
	if len(c) == 1 {
		return append(c, g.awkward())
	}
	i, j := 1+g.IntN(len(c)-1), 1+g.IntN(len(c)-1)
	switch g.IntN(8) {
	case 0:
		return slices.Delete(c, i, i+1)
	case 1:
		return c[:i]
	case 2:
		return slices.Insert(c, i+1, g.awkward())
	case 3:
		c[i], c[j] = c[j], c[i]
	case 4:
		c[i] = c[j]
	case 5:
		c[i] = g.awkward()
	default:
		// A second helping of the command's own options repeats them, reorders them or conflicts.
		for _, t := range s.terms {
			if t.word == "[" {
				c = g.expand(c, []term{t})
			}
		}
	}
	return c
}

// hasDefinedOutcome rejects commands to which Redis has no one right answer.
func hasDefinedOutcome(c command) bool {
	if c.is("SORT", "SORT_RO") && c.has("BY") && c.has("ALPHA") {
		// Equal weights fall in no set order, so neither may a part be taken nor the order kept.
		return !c.has("LIMIT") && !c.has("STORE")
	}
	if c.is("SET") && c.has("GET") {
		for i, arg := range c {
			// Redis 8.8.0 answers twice here, with the old value and then an error.
			if (strings.EqualFold(arg, "IFDEQ") || strings.EqualFold(arg, "IFDNE")) && len(c.arg(i+1)) != 16 {
				return false
			}
		}
	}
	if index, err := strconv.ParseInt(c.arg(2), 10, 64); c.is("LSET") && err == nil && index != int64(int32(index)) {
		return false // Redis cuts the index to 32 bits, in a long list only.
	}
	hugeField := func(arg string) bool { return strings.HasPrefix(arg, "#") && len(arg) > 18 }
	if slices.ContainsFunc(c, hugeField) || strings.HasSuffix(c.name(), "SCAN") && c.has("-9223372036854775809") {
		return false // These wrap round to valid numbers in Redis.
	}
	// A write that fails still pads the string, and Redis tells no watcher or replica unless another succeeds.
	if c.is("BITFIELD") && c.has("FAIL") {
		before := c[:slices.IndexFunc(c, func(arg string) bool { return strings.EqualFold(arg, "FAIL") })]
		return before.has("SET") || before.has("INCRBY")
	}
	source := -1
	if c.has("BYLEX") || c.is("ZLEXCOUNT", "ZRANGEBYLEX", "ZREVRANGEBYLEX", "ZREMRANGEBYLEX") {
		if source = 1; c.is("ZRANGESTORE") {
			source = 2
		}
	}
	for i, arg := range c {
		if strings.HasPrefix(arg, lexPrefix) != (i == source) {
			return false
		}
	}
	return true
}

// tame rewrites the arguments that would make a reply depend on time, or be enormous.
func (g *generator) tame(c command) {
	for i := 2; i < len(c); i++ {
		n, err := strconv.ParseInt(c[i], 10, 64)
		if err != nil || strconv.FormatInt(n, 10) != c[i] {
			continue
		}
		option := ""
		if c.is("SET", "GETEX", "MSETEX", "INCREX", "HSETEX", "HGETEX") {
			option = strings.ToUpper(c[i-1])
		}
		switch {
		case option == "EX" || i == 2 && c.is("EXPIRE", "SETEX", "HEXPIRE"):
			if n > 0 && n < math.MaxInt64/1000 {
				c[i] = strconv.Itoa(g.freshTTLSeconds())
			}
		case option == "PX" || i == 2 && (c.is("PEXPIRE", "PSETEX", "HPEXPIRE") || c.is("RESTORE") && !c.has("ABSTTL")):
			if n > 0 && n < math.MaxInt64-1 {
				c[i] = strconv.Itoa(g.freshTTLSeconds() * 1000)
			}
		case i == 2 && c.is("SRANDMEMBER", "HRANDFIELD", "ZRANDMEMBER"):
			if n < -200 && n != math.MinInt64 {
				c[i] = "-200"
			}
		}
	}
}

// freshTTLSeconds avoids repeats: GT and LT between equal ones would turn on a passing millisecond.
func (g *generator) freshTTLSeconds() int {
	const choices, apartSeconds = 1_000_000, 3600
	if len(g.ttls) > choices/2 {
		clear(g.ttls)
	}
	for {
		if n := 24 + g.IntN(choices); !g.ttls[n] {
			g.ttls[n] = true
			return n * apartSeconds
		}
	}
}
