package resp

import (
	"github.com/tidwall/redcon"
)

// AppendRequest appends a command as clients send it.
func AppendRequest(dst []byte, args ...[]byte) []byte {
	dst = redcon.AppendArray(dst, len(args))
	for _, arg := range args {
		dst = redcon.AppendBulk(dst, arg)
	}
	return dst
}
