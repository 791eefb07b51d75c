package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

// A name that is neither ours nor listed as foreign would keep a peer's ACL file from loading.
func TestRulesMayNameWhateverAPeerHas(t *testing.T) {
	harness.EachPeer(t, func(t *testing.T, program harness.Program) {
		peer, c := program.Start(t, t.TempDir(), nil).Dial(t), harness.StartRedpoll(t, harness.Config{}).Dial(t)
		names := peer.Must("COMMAND", "LIST").Texts()
		for _, category := range peer.Must("ACL", "CAT").Texts() {
			names = append(names, "@"+category)
		}
		var refused []string
		for _, name := range names {
			if c.Do("ACL", "SETUSER", "u", "-"+name).Kind == harness.Error {
				refused = append(refused, name)
			}
		}
		assert.Empty(t, refused)
	})
}
