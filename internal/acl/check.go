package acl

import (
	"slices"

	"github.com/redpoll/redpoll/internal/engine"
)

// A user is an engine.User, and its engine.Rules too.
type user struct {
	engine.User
	registry *Registry
	profile  *profile
}

// A reason is why access was denied. Of two selectors' reasons, the greater is reported.
type reason uint8

const (
	granted reason = iota
	badCommand
	badKey
	badChannel
	badPassword
	badCertificate
)

// A verdict is a reason, and the position of the key or channel that it is about.
type verdict struct {
	reason reason
	at     int
}

// Permit implements engine.Rules.
func (u *user) Permit(c *engine.Client, in engine.Context, command *engine.Command, args [][]byte) error {
	if v := u.profile.judge(command, args); v.reason != granted {
		return u.deny(c, in, v, command, args)
	}
	return nil
}

func (u *user) deny(c *engine.Client, in engine.Context, v verdict, command *engine.Command, args [][]byte) error {
	u.registry.record(c, denialKind{reason: v.reason, context: in, object: clip(v.object(command, args)), username: u.Name})
	switch v.reason {
	case badKey:
		return &engine.Denial{Text: "No permissions to access a key", Revoked: "no permission to touch the specified keys"}
	case badChannel:
		return &engine.Denial{Text: "No permissions to access a channel", Revoked: "no permission to access one of the channels used as arguments"}
	}
	return &engine.Denial{Text: u.explain(v, command, args), Revoked: "no permission to execute the command or subcommand"}
}

func (v verdict) object(command *engine.Command, args [][]byte) []byte {
	if v.reason == badCommand {
		return []byte(command.Name)
	}
	return args[v.at]
}

func (u *user) explain(v verdict, command *engine.Command, args [][]byte) string {
	verb := "access"
	if v.reason == badCommand {
		verb = "run"
	}
	return "User " + u.Name + " has no permissions to " + verb + " the '" + string(v.object(command, args)) + "' " + v.reason.String()
}

// Allows implements engine.Rules.
func (u *user) Allows(command *engine.Command, args [][]byte) bool {
	return u.profile.judge(command, args).reason == granted
}

// AllowsWithAnyKey implements engine.Rules.
func (u *user) AllowsWithAnyKey(command *engine.Command, args [][]byte) bool {
	return slices.ContainsFunc(u.profile.selectors, func(s *selector) bool {
		return (s.allKeys || s.keys.has("*", read)) && s.judge(command, args).reason == granted
	})
}

func (p *profile) judge(command *engine.Command, args [][]byte) (furthest verdict) {
	for _, s := range p.selectors {
		v := s.judge(command, args)
		if v.reason == granted {
			return v
		}
		if v.reason > furthest.reason || v.reason == furthest.reason && v.at > furthest.at {
			furthest = v
		}
	}
	return furthest
}

func (s *selector) allowsEverything() bool {
	return s.allKeys && s.allChannels && s.databases == nil && !slices.Contains(s.allowed, false)
}

func (s *selector) judge(command *engine.Command, args [][]byte) verdict {
	if (!s.allowed[command.ID] || s.databases != nil) && !s.excepts(command, args) {
		return verdict{reason: badCommand}
	}
	switch shape := &s.catalogue.shapes[command.ID]; {
	case shape.channels != noChannels:
		return s.judgeChannels(shape.channels, args)
	case s.allKeys, !shape.hasKeys:
		return verdict{}
	case shape.onlyKey != 0 && shape.onlyKey < len(args) && s.keys.match(args[shape.onlyKey], shape.mostNeeded):
		return verdict{}
	}
	return s.judgeKeys(command, args)
}

// excepts reports whether a request may run although its command is not allowed.
func (s *selector) excepts(command *engine.Command, args [][]byte) bool {
	return command.Flags&engine.NoAuth != 0 || s.databases == nil && len(args) > 1 &&
		slices.ContainsFunc(s.firstArguments[command.ID], func(argument string) bool { return engine.Is(args[1], argument) })
}

func (s *selector) judgeKeys(command *engine.Command, args [][]byte) verdict {
	const maxKeptKeys = 4096
	// Arguments that do not say where the keys are get the command's own error.
	keys, _ := command.KeysOf(s.catalogue.keys[:0], args)
	if cap(keys) <= maxKeptKeys {
		s.catalogue.keys = keys
	}
	for _, key := range keys {
		if !s.keys.match(args[key.Index], accessFor(key.Flags)) {
			return verdict{badKey, key.Index}
		}
	}
	return verdict{}
}

func (s *selector) judgeChannels(use channelUse, args [][]byte) verdict {
	if use == publishes {
		args = args[:2]
	}
	for at := 1; at < len(args); at++ {
		if !s.allowsChannel(args[at], use == joinsPatterns) {
			return verdict{badChannel, at}
		}
	}
	return verdict{}
}

// allowsChannel takes a subscriber's pattern only if it is spelt just as one of the selector's.
func (s *selector) allowsChannel(name []byte, isPattern bool) bool {
	if isPattern {
		return s.allChannels || s.channels.has(string(name), 0)
	}
	return s.allChannels || s.channels.match(name, 0)
}
