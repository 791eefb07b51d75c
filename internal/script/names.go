package script

import (
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
)

const errBadName engine.Error = "ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character long"

// isName reports whether a library or a function may be so called.
func isName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	})
}
