package tests

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

const (
	anyType = "any"

	// Ranges by member are defined only where all scores are equal, so they get keys of their own.
	lexPrefix = "lex:"

	// Generated absolute deadlines lie beyond this and relative ones before it, which tells the
	// comparison where to allow for the servers' clocks. It is the start of the year 2200.
	absoluteFromSeconds = 7258118400
)

var (
	keyTypes = []string{"string", "list", "hash", "set", "zset", "stream", "geo", "hll"}
	oddKeys  = []string{"", "\x00\xff\r\n", "a key", "{tag}*?[", "12", strings.Repeat("k", 300)}

	// Each pair straddles a change of width or form in Redis or in Redpoll.
	itemSizes = []int{43, 44, 45, 63, 64, 65, 111, 112, 127, 128, 255, 256, 367, 368, 1023, 1024, 4095, 4096, 16 << 10, 70 << 10}
	fillSizes = []int{1, 2, 5, 5, 10, 10, 20, 40, 127, 128, 129, 200, 511, 512, 513, 1500, 5000}

	// SORT ALPHA stops reading at a zero byte, so no two of these are equal up to one.
	words = []string{"", "a", "b", "c", "aa", "ab", "abc", "B", "z", "nul\x00byte", "\xff\xfe", "two words", "\r\n", "é", "mississippi", "misses"}

	// What numbered members start with. Some come twice, so that two sets often share one.
	stems = []string{"item:", "item:", "item:", "m", "m", "-", "v1.", strings.Repeat("s", 60)}

	integerEdges = strings.Fields(`127 128 -128 -129 255 256 4095 4096 -4096 -4097 32767 32768 -32768 -32769 65535 65536
		8388607 8388608 -8388609 2147483647 2147483648 -2147483648 -2147483649 4294967295 4294967296 9007199254740993
		4611686018427387904 9223372036854775806 9223372036854775807 -9223372036854775807 -9223372036854775808`)
	nearIntegers = []string{"", " 1", "1 ", "+1", "-0", "007", "-", "1.0", "1e2", "0x10", "1_000", "one", "9223372036854775808", "-9223372036854775809", "18446744073709551616"}
	floatEdges   = strings.Fields(`0.1 0.2 -0.3 .5 5. 1e3 1E-3 1e15 1e16 1e17 1e21 1e22 1e-5 1e-7 123456789.123456789 3.0000000000000004
		1.7976931348623157e308 -1.7976931348623157e308 5e-324 1e400 1e-400 1e5000 inf +inf -inf Infinity nan -nan 0x1p4 0x1.8 -0.0 1e 1.5x`)
	optionWords = strings.Fields(`NX XX GT LT CH INCR GET EX PX EXAT PXAT KEEPTTL PERSIST ENX SATURATE COUNT LIMIT MATCH
		WITHSCORES WITHVALUES BYSCORE REV LEFT MIN LEN IDX BIT ALPHA DESC REPLACE FIELDS WEIGHTS`)
)

// argument returns a value for a lower-case word of a syntax line.
func (g *generator) argument(name string) string {
	switch name {
	case "key":
		return g.key(g.keyType)
	case "source":
		return g.key(g.pick("zset", "zset", "zset", "set"))
	case "counter":
		if g.oneIn(5) {
			return g.key("string")
		}
		return g.pick("counter:0", "counter:1")
	case "lexkey":
		g.lastKey = lexPrefix + g.pick("0", "0", "0", "1", "1", "1", "string", "missing")
		return g.lastKey
	case "payload":
		return g.pick(samplePayloads...)
	case "weightkey":
		return "w_" + g.smallItem()
	case "weighthash":
		return "h_" + g.smallItem()
	case "lookup":
		return g.pick("w_*", "w_*", "h_*->F", "h_*->none", "h_*->", "h_*", "string:*", "#", "nosort")
	case "item":
		return g.item()
	case "digest":
		if g.oneIn(8) {
			return g.pick("", "abc", "zzzzzzzzzzzzzzzz", "00000000000000000")
		}
		return fmt.Sprintf(g.pick("%016x", "%016X"), xxh3.HashString(g.item()))
	case "int":
		return g.integer()
	case "float":
		return g.float()
	case "index":
		return g.index()
	case "count":
		return g.mostly(strconv.Itoa(g.IntN(6)), g.index())
	case "offset":
		return g.mostly(strconv.Itoa(g.IntN(1<<g.IntN(13))), g.integer())
	case "field":
		return g.pick("", "", "#") + g.argument("offset")
	case "width":
		return g.mostly(g.pick("i", "u")+strconv.Itoa(1+g.IntN(63)), g.pick("i64", "i64", "u63", "u64", "i65", "i0", "I8", "x8", "u"))
	case "bit":
		return g.mostly(g.pick("0", "1"), g.integer())
	case "bound":
		return g.mostly(g.pick("", "", "(")+g.float(), g.pick("-inf", "+inf", "-inf", "+inf", "(inf", "(", "[1"))
	case "lex":
		return g.mostly(g.pick("[", "(")+g.item(), g.pick("-", "+", "-", "+", "a", "", "+a"))
	case "ttl":
		// Any positive one is replaced by tame.
		return g.mostly("1", g.pick("0", "-1", "9223372036854775", "9223372036854776", g.integer()))
	case "at":
		return g.mostly(strconv.Itoa(absoluteFromSeconds+g.IntN(3)), g.pick("1", "1000000000", "9223372036854775", "9223372036854776", g.integer()))
	case "atms":
		return g.mostly(strconv.Itoa(absoluteFromSeconds*1000+g.IntN(5)*500-g.IntN(2)+1000), g.pick("1", g.integer()))
	case "length":
		return g.mostly(strconv.Itoa(g.IntN(1<<g.IntN(20))), g.float())
	case "timeout":
		return g.mostly(g.pick("0", "1", "0.5", "1e2"), g.pick("-1", "soon", "", "inf", "nan", "1e300", "9223372036854775807"))
	case "db":
		return g.mostly(g.pick("0", "0", "0", "1"), g.pick("15", "16", "-1", "x", "4294967296"))
	case "cursor":
		return g.mostly("0", g.pick("x", "-1", "", "7", "18446744073709551615", "18446744073709551616"))
	case "pattern":
		return g.pick("*", "*", "", "a*", "?", "*1*", "m?", "[a-c]*", "[^m]*", "[z-a]", "*[", "[]", "\\a", "*\\", "s*:[01]", "*:?", "\\{*\\*\\?\\[", "*\xff*")
	case "type":
		return g.mostly(g.pick(keyTypes...), g.pick("ZSET", "stream", "nothing"))
	case "channel":
		return g.pick("news", "news.art", "sport", "", "n\x00\xff")
	case "channelpattern":
		return g.pick("n*", "news.*", "[ns]????", "sport", "")
	default:
		panic("no generator for " + name)
	}
}

func (g *generator) key(keyType string) string {
	if keyType == anyType || g.oneIn(15) {
		keyType = g.pick(keyTypes...)
	}
	g.lastKey = keyType + ":" + strconv.Itoa(g.IntN(4))
	if g.oneIn(15) {
		g.lastKey = g.pick(oddKeys...)
	}
	return g.lastKey
}

// item often repeats what the last key was given, or lookups in large collections would all miss.
func (g *generator) item() string {
	known := g.items[g.lastKey]
	if len(known) > 0 && g.oneIn(2) {
		return known[len(known)-1-g.IntN(1+g.IntN(len(known)))]
	}
	var item string
	switch g.IntN(10) {
	case 0:
		item = g.sizedItem(itemSizes[g.IntN(len(itemSizes))])
	case 1:
		item = g.integer()
	case 2:
		item = g.float()
	default:
		item = g.smallItem()
	}
	g.items[g.lastKey] = append(known, item)
	return item
}

func (g *generator) smallItem() string {
	return g.pick(g.pick(words...), strconv.Itoa(g.IntN(10)), "m"+strconv.Itoa(g.IntN(10)))
}

// sizedItem varies at the end, so that comparing only a prefix goes wrong.
func (g *generator) sizedItem(size int) string {
	return strings.Repeat("0123456789abcdefg", size/17+1)[:size-1] + g.pick("x", "y", "z")
}

func (g *generator) integer() string {
	return g.mostly(strconv.Itoa(g.IntN(25)-8), g.pick(g.pick(integerEdges...), g.pick(integerEdges...), g.pick(nearIntegers...)))
}

func (g *generator) float() string {
	switch g.IntN(10) {
	case 0:
		return g.pick(floatEdges...)
	case 1:
		return strconv.FormatFloat(g.NormFloat64()*math.Pow10(g.IntN(30)-10), 'g', -1, 64)
	case 2, 3, 4:
		return strconv.FormatFloat(float64(g.IntN(400)-100)/8, 'f', -1, 64)
	default:
		return g.integer()
	}
}

func (g *generator) index() string {
	switch g.IntN(10) {
	case 0:
		return g.integer()
	case 1, 2:
		return g.pick("0", "-1")
	case 3, 4, 5:
		return strconv.Itoa((1 - 2*g.IntN(2)) * g.IntN(1<<g.IntN(14)))
	default:
		return strconv.Itoa(g.IntN(14) - 5)
	}
}

func (g *generator) awkward() string {
	return g.pick(g.pick(integerEdges...), g.pick(nearIntegers...), g.pick(floatEdges...), g.pick(words...), g.pick(optionWords...), g.index())
}

// members returns n items of one style, distinct unless the style is too narrow for that.
func (g *generator) members(n int) []string {
	style, shift := g.IntN(8), []int{0, 0, 6, 14, 22, 38, 50}[g.IntN(7)]
	size := itemSizes[g.IntN(len(itemSizes))]
	size = min(size, max(8, (256<<10)/n))
	members, stem := make([]string, n), g.pick(stems...)
	for i, j := range g.Perm(n) {
		switch style {
		case 0, 1, 2:
			members[i] = strconv.Itoa((j - n/4) << shift)
		case 3:
			members[i] = fmt.Sprintf("%s%05d", strings.Repeat("p", size-5), j)
		case 4:
			members[i] = g.item()
		case 5, 6:
			members[i] = g.numbered(stem, j)
		default:
			members[i] = "m" + strconv.Itoa(j)
		}
	}
	return members
}

// numbered now and then returns a near miss, which a large set cannot store as a number alone.
func (g *generator) numbered(stem string, n int) string {
	number := strconv.Itoa(n)
	if !g.oneIn(8) {
		return stem + number
	}
	return g.pick(stem, number, stem+"0"+number, stem+"-"+number, stem+number+"x", stem+g.integer(), g.pick(stems...)+number, g.smallItem())
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) mostly(usual, rare string) string {
	if g.oneIn(5) {
		return rare
	}
	return usual
}
