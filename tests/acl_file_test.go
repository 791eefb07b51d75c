package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/tests/internal/harness"
)

func writeACLFile(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "users.acl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestACLFilesMoveBothWays(t *testing.T) {
	harness.EachPeer(t, func(t *testing.T, program harness.Program) {
		path := writeACLFile(t, "")
		peer := program.Start(t, t.TempDir(), harness.Settings{"aclfile": path}).Dial(t)
		peer.Must("ACL", "SETUSER", "app", "on", ">pw", "+@all", "-@dangerous", "-module", "~app:*", "%R~it's", "&news", "(+get ~other)")
		peer.Must("ACL", "SAVE")

		c := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"aclfile": path}}).Dial(t)
		c.Expect("OK", "ACL", "DRYRUN", "app", "GET", "other")
		c.Expect("OK", "ACL", "DRYRUN", "app", "GET", "it's")
		c.Expect(`"User app has no permissions to access the 'other' key"`, "ACL", "DRYRUN", "app", "DEL", "other")
		before := peer.Must("ACL", "GETUSER", "app").Field("commands")
		c.Must("ACL", "SETUSER", "app", ">second", `(+get ~a) "~b\"")`)
		c.Must("ACL", "SAVE")
		peer.Must("ACL", "LOAD")
		assert.Equal(t, before, peer.Must("ACL", "GETUSER", "app").Field("commands"))
		peer.Expect("OK", "ACL", "DRYRUN", "app", "GET", "a)")
		peer.Expect("OK", "ACL", "DRYRUN", "app", "GET", `b"`)
		peer.Expect("OK", "AUTH", "app", "second")
	})
}

func TestACLLoadIsAllOrNothing(t *testing.T) {
	const stays = "user stays on nopass +@all ~a\n"
	path := writeACLFile(t, stays+"user goes on nopass +@all\n")
	s := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"aclfile": path}})
	admin, staying, going := s.Dial(t), s.Dial(t), s.Dial(t)
	staying.Must("AUTH", "stays", "x")
	going.Must("AUTH", "goes", "x")
	before := admin.Must("ACL", "LIST")

	require.NoError(t, os.WriteFile(path, []byte("user new on\nuser default off\nuser bad -flushal\n"), 0o600))
	assert.Contains(t, admin.Do("ACL", "LOAD").Text, path+":3: Error in applying operation '-flushal'")
	require.NoError(t, os.Remove(path))
	admin.Expect("(error) ERR Error loading ACLs, opening file '"+path+"': No such file or directory", "ACL", "LOAD")
	assert.Equal(t, before, admin.Must("ACL", "LIST"))
	going.Must("PING")

	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(stays, "~a", "~b", 1)), 0o600))
	admin.Must("ACL", "LOAD")
	going.ExpectClosed()
	staying.Must("GET", "b")
	staying.Expect("(error) NOPERM No permissions to access a key", "GET", "a")
}

func TestACLSaveKeepsTheModeAndTheLink(t *testing.T) {
	path, dir := writeACLFile(t, ""), t.TempDir()
	require.NoError(t, os.Chmod(path, 0o640))
	require.NoError(t, os.Symlink(path, filepath.Join(dir, "link.acl")))
	c := harness.StartRedpoll(t, harness.Config{Dir: dir, Settings: harness.Settings{"aclfile": "link.acl"}}).Dial(t)
	c.Must("ACL", "SETUSER", "u", ">hunter2")
	c.Must("ACL", "SAVE")

	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, strings.Join(c.Must("ACL", "LIST").Texts(), "\n")+"\n", string(text))
	assert.NotContains(t, string(text), "hunter2")
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	require.Len(t, files, 1)
	info, err := files[0].Info()
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())

	require.NoError(t, os.Remove(path))
	require.NoError(t, os.Mkdir(path, 0o700))
	assert.Contains(t, c.Do("ACL", "SAVE").Text, "There was an error trying to save the ACLs")
}

func TestBadACLFileStopsTheStart(t *testing.T) {
	path := writeACLFile(t, "user a on\nuser b on >my hunter2\n")
	said := harness.Redpoll.Refusal(t, t.TempDir(), harness.Settings{"aclfile": path})
	assert.Contains(t, said, path+":2: Syntax error")
	assert.NotContains(t, said, "hunter2")
}

// Redis would drop the password here, and let anyone in.
func TestRequirePassHoldsIfTheACLFileOmitsTheDefaultUser(t *testing.T) {
	c := harness.StartRedpoll(t, harness.Config{Settings: harness.Settings{"aclfile": writeACLFile(t, "user u on\n"), "requirepass": "pw"}}).Dial(t)
	c.Expect("(error) NOAUTH Authentication required.", "PING")
	c.Must("AUTH", "pw")
}
