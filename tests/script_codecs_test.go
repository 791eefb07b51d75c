package tests

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// showValues defines show, which spells values whatever the order of their keys.
const showValues = `local function show(...)
	local parts = {}
	for i = 1, select('#', ...) do
		local v = select(i, ...)
		if type(v) == 'table' then
			local entries = {}
			for key, value in pairs(v) do entries[#entries + 1] = show(key, value) end
			table.sort(entries)
			parts[i] = '{' .. table.concat(entries, ';') .. '}'
		else
			parts[i] = type(v) == 'number' and string.format('%.17g', v) or type(v) .. ':' .. tostring(v)
		end
	end
	return table.concat(parts, ',')
end
`

func TestScriptCodecsEqualRedisOnRandomInput(t *testing.T) {
	t.Parallel()
	redis, redpoll := harness.StartRedis(t, nil).Dial(t), harness.StartRedpoll(t, harness.Config{}).Dial(t)
	random := rand.New(rand.NewPCG(*firstSeed, 0))
	const (
		json    = `[|[|]|]|{"a":|}|,|,|:| |"|"b"|\|\u00e9|\ud83d|\ude00|\n|1|0|-|+|.|e|E5|0x|p|f|inf|NaN|null|true|[1,2]|` + "\x00|\xff"
		packed  = "\x00|\x01|\x02|\x7f|\x80|\x81|\x90|\x92|\xa0|\xa1|\xc0|\xc2|\xc3|\xc4|\xca|\xcb|\xcc|\xcd|\xcf|\xd0|\xd1|\xd3|\xd9|\xda|\xdc|\xde|\xe0|\xff"
		format  = "b|B|h|H|l|L|T|i|I|i3|I7|i9|f|d|x|c|c0|c2|s|<|>|!|!2| |3"
		numbers = "1|2|0|00|9|99999|.5|e9|e-3|e30"
	)
	pick := func(pieces string, most int) (text string) {
		choices := strings.Split(pieces, "|")
		for range 1 + random.IntN(most) {
			text += choices[random.IntN(len(choices))]
		}
		return text
	}
	for _, tc := range []struct{ script, first, second string }{
		{"return show(cjson.decode(ARGV[1]))", json, ""},
		{"local c = cjson.new() c.decode_invalid_numbers(false) return c.encode(c.decode(ARGV[1]))", json, ""},
		{"local c = cjson.new() c.encode_number_precision(#ARGV[2] % 14 + 1) return c.encode{tonumber(ARGV[1])}", numbers, json},
		{"return show(cmsgpack.unpack(ARGV[1] .. ARGV[2]))", packed, packed},
		{"local n = tonumber(ARGV[1]) or 0 return {cmsgpack.pack(n, -n), bit.tobit(n), bit.tohex(-n), struct.pack('lLi3f', -n, n, n, n)}", numbers, ""},
		{"return struct.pack(ARGV[1], 1, -2, 300, '4.5', 2^40, -2^33)", format, ""},
		{"return show(struct.unpack(ARGV[1], ARGV[2]:rep(4)))", format, packed},
		{"return struct.size(ARGV[1])", format, ""},
	} {
		redis.Must("SCRIPT", "LOAD", showValues+tc.script)
		digest := redpoll.Must("SCRIPT", "LOAD", showValues+tc.script).Text
		batch := make([]command, *stepCount/10)
		for i := range batch {
			batch[i] = command{"EVALSHA", digest, "0", pick(tc.first, 6), pick(tc.second, 8)}
		}
		redis.Write([]byte(encodeAll(batch...)))
		redpoll.Write([]byte(encodeAll(batch...)))
		for _, c := range batch {
			require.Equal(t, redis.Read().String(), redpoll.Read().String(), "%s with %q", tc.script, c[3:])
		}
	}
}
