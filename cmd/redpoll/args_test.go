package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/internal/config"
)

func settingsOf(args []string) (map[string]string, error) {
	line, err := parseCommandLine(args)
	if err != nil {
		return nil, err
	}
	stated, err := config.Read(config.Sources{Directives: line.directives})
	if err != nil {
		return nil, err
	}
	return stated.Values, nil
}

func TestCommandLine(t *testing.T) {
	type values = map[string]string
	const limit = "client-output-buffer-limit"
	for _, test := range []struct {
		args []string
		want values
	}{
		{nil, values{}},
		{[]string{"--port", "7000", "--save", "", "--appendonly", "no"}, values{"port": "7000", "save": "", "appendonly": "no"}},
		{[]string{"--bind", "127.0.0.1", "-::1", "--hz", "5"}, values{"bind": "127.0.0.1 -::1", "hz": "5"}},
		{[]string{"--bind", "127.0.0.1  ::1"}, values{"bind": "127.0.0.1 ::1"}},
		{[]string{"--PORT", "1", "--Port=2"}, values{"port": "2"}},
		{[]string{"--list-max-listpack-size", "4", "--list-max-ziplist-size", "-3"}, values{"list-max-listpack-size": "-3"}},
		{[]string{"--save", "", "--save", "60", "1", "--save", "5 100"}, values{"save": "60 1 5 100"}},
		{[]string{"--port", "1", "--save", "-"}, values{"port": "1", "save": ""}},
		{[]string{"-", "--requirepass", "-"}, values{"requirepass": "-"}},
		{[]string{"--save"}, values{"save": ""}},
		{[]string{"--save", "--port", "1"}, values{"save": "", "port": "1"}},
		{[]string{"--save", "60", "1", "--save="}, values{"save": ""}},
		{[]string{"--appendonly", "yes", "--appendonly", "no"}, values{"appendonly": "no"}},
		{[]string{"--requirepass", "--help"}, values{"requirepass": "--help"}},
		{[]string{"--requirepass", ` a  "b" `}, values{"requirepass": ` a  "b" `}},
		{[]string{"--requirepass=a=b c"}, values{"requirepass": "a=b c"}},
		{[]string{`--requirepass "a \"b\x21"`, "--save ''", "--port 1"}, values{"requirepass": `a "b!`, "save": "", "port": "1"}},
		{[]string{"--" + limit, "pubsub", "1mb", "1mb", "10", "--" + limit, "normal 1 2 3"}, values{limit: "pubsub 1mb 1mb 10 normal 1 2 3"}},
	} {
		got, err := settingsOf(test.args)
		require.NoError(t, err, "%q", test.args)
		assert.Equal(t, test.want, got, "%q", test.args)
	}
}

func TestBadCommandLine(t *testing.T) {
	for want, args := range map[string][]string{
		"only a config file may come before":             {"redis.conf", "other.conf", "--port", "1"},
		`unknown option "-p"`:                            {"-p", "7000"},
		`unknown setting "prot"`:                         {"--prot", "1"},
		`unknown setting ""`:                             {"--"},
		`setting "port": needs a value`:                  {"--port"},
		`"timeout": takes one value, but got 3`:          {"--timeout", "--hz", "5", "6"},
		`"port": argument couldn't be parsed`:            {"--port", "x", "--port", "1"},
		`"requirepass": badly quoted value`:              {`--requirepass "a`},
		`"masterauth": badly quoted value`:               {`--masterauth 'a'b`},
		`"cluster-enabled": this value is not supported`: {"--cluster-enabled", "yes"},
		`"rename-command": takes a command and its new`:  {"--rename-command", "FLUSHALL"},
		"Wrong number of arguments in buffer limit co":   {"--client-output-buffer-limit", "pubsub", "1"},
	} {
		_, err := settingsOf(args)
		assert.ErrorContains(t, err, want, "%q", args)
	}
}
