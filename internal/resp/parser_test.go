package resp

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type request struct {
	args     []string
	size     int
	verbatim bool
}

// parseStream feeds a parser first bytes, and then step more at a time.
func parseStream(t *testing.T, data []byte, first, step int, guest bool) (requests []request, err error) {
	p := Parser{MaxBulk: 1 << 20, Guest: guest}
	for start, end := 0, min(first, len(data)); ; {
		// A copy, since a connection's buffer may move between calls.
		piece := []byte(string(data[start:end]))
		args, size, err := p.Parse(piece[:len(piece):len(piece)], nil)
		if size == 0 {
			if err != nil || end == len(data) {
				return requests, err
			}
			end = min(end+step, len(data))
			continue
		}
		if p.Verbatim {
			require.Equal(t, string(data[start:start+size]), string(AppendRequest(nil, args...)))
		}
		r := request{size: size, verbatim: p.Verbatim}
		for _, arg := range args {
			r.args = append(r.args, string(arg))
		}
		requests, start = append(requests, r), start+size
	}
}

func FuzzParser(f *testing.F) {
	for _, seed := range []string{
		"*2\r\n$3\r\nGET\r\n$10\r\n0123456789\r\n*1\r\n$0\r\n\r\n", "*0\r\n*-1\r\nPING\r\n\r\n\n",
		"*1\rx$1\ryazz", "*1\r\n$100\r\n" + strings.Repeat("x", 100) + "\r\n", "*01\r\n", "*1\r\n$-1\r\n",
		"*1\r\n:1\r\n", "*1\r\n\r\n", "*11\r\n", "*1\r\n$16385\r\n", "*9223372036854775807\r\n",
		`set "a\x41\n\"" 'it\'s' b"c d"` + "\n", "get \"open\n",
	} {
		f.Add([]byte(seed), uint16(5), false)
		f.Add([]byte(seed), uint16(9), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, cut uint16, guest bool) {
		want, wantErr := parseStream(t, data, len(data), 1, guest)
		for _, step := range []int{1 + len(data)/256, len(data)} {
			for _, first := range []int{0, int(cut) % (len(data) + 1)} {
				got, err := parseStream(t, data, first, step, guest)
				require.Equal(t, wantErr, err)
				require.Equal(t, want, got)
			}
		}
	})
}

// Short arguments are read another way where the buffer has room after them.
func TestSpareCapacityChangesNothing(t *testing.T) {
	valid := AppendRequest(nil, []byte("GET"), nil, bytes.Repeat([]byte("k"), 10), bytes.Repeat([]byte("v"), 99))
	for at := range valid {
		for _, c := range []byte("019:/$*\r\nx") {
			data := slices.Clone(valid)
			data[at] = c
			for _, size := range []int{at + 1, len(data)} {
				exact, roomy := Parser{MaxBulk: 1 << 20}, Parser{MaxBulk: 1 << 20}
				want, wantSize, wantErr := exact.Parse(data[:size:size], nil)
				got, gotSize, err := roomy.Parse(slices.Concat(data, valid)[:size], make([][]byte, 0, 16))
				require.Equal(t, wantErr, err, "%q", data[:size])
				require.Equal(t, wantSize, gotSize, "%q", data[:size])
				require.Equal(t, exact, roomy, "%q", data[:size])
				require.True(t, slices.EqualFunc(want, got, bytes.Equal), "%q", data[:size])
			}
		}
	}
}

func TestProtocolErrors(t *testing.T) {
	long := strings.Repeat("1", maxLineBytes+1)
	for input, want := range map[string]Error{
		"*x\r\n":               "invalid multibulk length",
		"*\r\n":                "invalid multibulk length",
		"*01\r\n":              "invalid multibulk length",
		"*2147483648\r\n":      "invalid multibulk length",
		"*1\r\n$x\r\n":         "invalid bulk length",
		"*1\r\n$-1\r\n":        "invalid bulk length",
		"*1\r\n$1048577\r\n":   "invalid bulk length",
		"*1\r\n:1\r\nx":        "expected '$', got ':'",
		"*1\r\nfoo\r\n":        "expected '$', got 'f'",
		"*" + long:             "too big mbulk count string",
		"*1\r\n$" + long:       "too big bulk count string",
		long:                   "too big inline request",
		"a \"b\r\n":            "unbalanced quotes in request",
		"a 'b'c\r\n":           "unbalanced quotes in request",
		"*11\r\n":              "unauthenticated multibulk length",
		"*1\r\n$16385\r\nxxxx": "unauthenticated bulk length",
	} {
		guestsOnly := strings.HasPrefix(string(want), "unauthenticated")
		for _, first := range []int{0, len(input)} {
			_, err := parseStream(t, []byte(input), first, 1+len(input)/50, true)
			require.Equal(t, protocolError+want, err, "%.20q", input)
			_, err = parseStream(t, []byte(input), first, 1+len(input)/50, false)
			require.Equal(t, guestsOnly, err == nil, "%.20q", input)
		}
	}
}

func TestRequests(t *testing.T) {
	for input, want := range map[string][]string{
		"*2\r\n$1\r\na\r\n$2\r\n\r\n\r\n": {"a", "\r\n"},
		" a \t b\r\n":                     {"a", "b"},
		"\r\n":                            nil,
		`"" ''` + "\n":                    {"", ""},
		`a"b c" 'd"e'` + "\n":             {"ab c", `d"e`},
		`"\x41\xZ1\n\r\t\b\a\"\\"` + "\n": {"AxZ1\n\r\t\b\a\"\\"},
		`'it\'s \n' a\n` + "\n":           {`it's \n`, `a\n`},
	} {
		got, err := parseStream(t, []byte(input), 0, 1, false)
		require.NoError(t, err)
		require.Equal(t, []request{{want, len(input), input[0] == '*'}}, got)
	}
}
