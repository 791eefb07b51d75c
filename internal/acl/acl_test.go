package acl

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/redpoll/redpoll/internal/commands"
	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/glob"
	"github.com/redpoll/redpoll/pubsub"
)

// start makes a registry with some "user" directives.
func start(t testing.TB, cfg *config.Config, directives ...string) (*Registry, error) {
	for _, line := range directives {
		cfg.Users = append(cfg.Users, config.UserDirective{Words: strings.Fields(line), Origin: "redis.conf, line 7"})
	}
	e := engine.New(cfg, time.Now, slog.New(slog.DiscardHandler))
	t.Cleanup(e.Close)
	r := New(e, pubsub.New(e))
	commands.Register(&e.Commands)
	return r, r.Start()
}

func started(t testing.TB, directives ...string) *Registry {
	r, err := start(t, config.Default(), directives...)
	require.NoError(t, err)
	return r
}

func (r *Registry) loadText(text string) error {
	profiles, err := r.parseFile("users.acl", text)
	if err == nil {
		r.replaceAll(profiles)
	}
	return err
}

func (r *Registry) request(line string) (*engine.Command, [][]byte) {
	var args [][]byte
	for word := range strings.FieldsSeq(line) {
		args = append(args, []byte(word))
	}
	return r.engine.Commands.Resolve(args), args
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "user ann on >pw ~a:* +get (+set ~b)\nuser bob off &c\n"
	r := started(t)
	require.NoError(t, r.loadText(plain))
	want := r.fileText()
	require.Contains(t, want, "~a:* resetchannels -@all +get (~b resetchannels -@all +set)\nuser bob off")
	for _, text := range []string{
		strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"), strings.ReplaceAll(plain, "\n", " \n\n  "),
		strings.ReplaceAll(plain, " ", "\t"), strings.ReplaceAll(plain, " ", "  "), strings.ReplaceAll(plain, "user", "USER"),
		"\uFEFF" + plain, "\uFEFF# Ann's\n  #user x on\n" + plain, strings.TrimSpace(plain),
	} {
		require.NoError(t, r.loadText(text), "%q", text)
		assert.Equal(t, want, r.fileText(), "%q", text)
	}
}

func TestFaultsNameTheLineAndNoPassword(t *testing.T) {
	r := started(t)
	for line, want := range map[string]string{
		"usr a >hunter2":               "users.acl:2 should start with user keyword",
		"user a on hunter2":            "users.acl:2: Syntax error in word 2 after the user's name",
		"user a on\u00a0>hunter2":      "a character that does not show",
		"user a <hunter2":              "users.acl:2: The password you are trying to remove",
		"user a #hunter2":              "users.acl:2: The password hash must be",
		"user a (+get >hunter2":        "users.acl:2: Unmatched parenthesis",
		"user a (+gett >hunter2)":      "users.acl:2: Error in applying operation '+gett'",
		"user a -client.list":          "users.acl:2: Error in applying operation '-client.list'",
		"user a on # hunter2":          "users.acl:2: a comment needs a line of its own",
		"user first >hunter2":          "Duplicate user 'first' found on line 2",
		"u\x00s\x00e\x00r\x00 hunter2": "users.acl:2: the file has zero bytes in it, as UTF-16 does",
	} {
		err := r.loadText("user first\n" + line)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestForeignRulesWidenNothing(t *testing.T) {
	const rules = "+@json +@search +@array +json.get +_ft.config|get -bf.add +arget +module|list +commandlog +get"
	r := started(t, "mod allkeys alldbs "+rules, "some allkeys +@all +get|k db=1,2", "none allkeys +@all resetdbs (+get ~k)")
	assert.Contains(t, r.fileText(), rules)
	assert.Contains(t, r.fileText(), "db=1,2")
	for name, want := range map[string][]string{"mod": {"get", "module|list"}, "some": nil, "none": {"get"}} {
		var allowed []string
		for command := range r.engine.Commands.Each {
			_, args := r.request("get k 1 1 1 1 1 1")
			if command.Flags&engine.NoAuth == 0 && r.users[name].Allows(command, args) {
				allowed = append(allowed, command.Name)
			}
		}
		assert.Equal(t, want, allowed, name)
	}
}

func TestDirectives(t *testing.T) {
	cfg := config.Default()
	cfg.RequirePass = "pw"
	r, err := start(t, cfg, "ann on nopass (+get ~a)")
	require.NoError(t, err)
	assert.False(t, r.engine.Open())
	assert.Equal(t, [][]string{{"ann", "on", "nopass", "sanitize-payload", "resetchannels", "-@all", "(~a resetchannels -@all +get)"}}, r.Directives())

	r = started(t, "default on nopass +get")
	assert.True(t, r.engine.Open())
	assert.Equal(t, [][]string{{"default", "on", "nopass", "sanitize-payload", "resetchannels", "-@all", "+get"}}, r.Directives())

	_, err = start(t, config.Default(), "ann", "ann")
	require.ErrorContains(t, err, "redis.conf, line 7: Duplicate user")
	cfg = config.Default()
	cfg.ACLFile = "users.acl"
	_, err = start(t, cfg, "ann")
	require.ErrorContains(t, err, "redis.conf, line 7: users are declared both")
}

func TestCertificatesAndCounts(t *testing.T) {
	r := started(t, "default on >pw", "ann on +get", "bob off")
	connect := func(name string) *engine.Client {
		return r.engine.NewLane(func() {}).Connect(engine.Peer{CertificateName: name, Local: true})
	}
	ann := connect("ann")
	assert.True(t, ann.Authenticated)
	assert.Equal(t, "ann", ann.User.Name)
	for _, name := range []string{"bob", "nobody"} {
		assert.True(t, connect(name).NeedsAuth(), name)
	}
	for _, line := range []string{"get k", "set k v", "del k", "ping"} {
		command, args := r.request(line)
		require.Error(t, ann.User.Rules.Permit(ann, engine.AtTopLevel, command, args))
	}
	assert.Equal(t, Denials{Command: 3, Key: 1, Certificate: 2}, r.Denials())
	r.ResetStats()
	assert.Zero(t, r.Denials())
}

func TestSecrets(t *testing.T) {
	r := started(t)
	for line, want := range map[string][]int{
		"AUTH pw": {1}, "AUTH u pw extra": {1, 2, 3}, "HELLO 3": nil, "HELLO 3 AUTH u pw SETNAME n": {3, 4}, "HELLO AUTH u pw": {2, 3},
		"HELLO 3 SETNAME auth AUTH u pw": {5, 6}, "HELLO 3 AUTH pw": {3}, "ACL SETUSER u >pw": {2, 3}, "ACL GETUSER u": {2},
		"ACL DELUSER u v": {2, 3}, "ACL DRYRUN u GET k": nil, "ACL DRYRUN u AUTH pw": {4},
	} {
		command, args := r.request(line)
		assert.Equal(t, want, command.Secrets(args), line)
	}
}

func TestPatternsMatchAsGlobsDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stem := rapid.StringMatching(`a{0,10}`).Draw(t, "stem")
		text := stem + rapid.StringMatching(`[ab*?\\\[]{0,2}\*?`).Draw(t, "pattern")
		name := []byte(stem[rapid.IntRange(0, min(len(stem), 1)).Draw(t, "cut"):] + rapid.StringMatching(`[ab\x00]{0,3}`).Draw(t, "name"))
		var p patterns
		p.add(text, read)
		require.Equal(t, glob.Match([]byte(text), name), p.match(name, read))
	})
}

func TestCheckingAllocatesNothing(t *testing.T) {
	r := started(t, "app +@all ~exact ~app:* ~*:glob")
	for _, line := range []string{"GET app:1", "SET exact v", "MGET app:1 x:glob", "PING"} {
		command, args := r.request(line)
		assert.Zero(t, testing.AllocsPerRun(10, func() {
			if r.Find("app").Rules.Permit(nil, engine.AtTopLevel, command, args) != nil {
				t.Fail()
			}
		}), line)
	}
}

func BenchmarkPermit(b *testing.B) {
	r := started(b, "app +@all ~cache:* ~app:*")
	rules := r.Find("app").Rules
	command, args := r.request("GET app:12345678")
	for b.Loop() {
		_ = rules.Permit(nil, engine.AtTopLevel, command, args)
	}
}

// Whatever is accepted, as a file or as the words of ACL SETUSER, must be saved so that it reads back the same.
func FuzzRules(f *testing.F) {
	for _, seed := range []string{
		"user a on >pw ~a* %R~b &c +@all -get +get|k (+set ~x)\r\n# note\nuser  off\n", "\uFEFFuser default off db=1 alldbs +json.get",
		"%RW~*,~x,%R", `(~a) "~b\"" '&c\'' +get|x)),on`, "(,+get,),reset,clearselectors", "+client|id,-client,+client|list,<x", "#", "\xff\xfeu\x00",
	} {
		f.Add(seed)
	}
	r := started(f)
	f.Fuzz(func(t *testing.T, text string) {
		if r.loadText(text) != nil {
			require.NoError(t, r.loadText(""))
		}
		draft := r.edit(nil, false)
		if _, err := draft.applyAll(strings.Split(text, ",")); err == nil {
			r.install("fuzzed", draft.profile)
		}
		before, shown := map[string][]bool{}, r.lines(toShow)
		for name, u := range r.users {
			before[name] = u.profile.selectors[0].allowed
		}
		require.NoError(t, r.loadText(r.fileText()))
		require.Equal(t, shown, r.lines(toShow))
		for name, u := range r.users {
			require.Equal(t, before[name], u.profile.selectors[0].allowed)
		}
	})
}
