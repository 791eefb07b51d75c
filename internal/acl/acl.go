// Package acl holds the users of a server, and the rules on what each may do.
//
// A user has selectors. Each is a set of commands, key patterns and channel patterns,
// and a request is allowed if one selector allows all of it.
//
// Invariant: rules are applied to a copy of a user's profile, which is put in force
// only if all of them are valid. Clients point at the user, and so see it at once.
package acl

import (
	"fmt"
	"maps"
	"slices"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/pubsub"
)

const defaultName = "default"

// A Registry is the users of one server. The engine's lock guards it.
type Registry struct {
	engine      *engine.Engine
	hub         *pubsub.Hub
	catalogue   catalogue
	users       map[string]*user
	defaultUser *user
	log         denialLog
}

// New registers the ACL commands and becomes the engine's Users. The hub tells it which
// subscribers have lost a channel.
func New(e *engine.Engine, hub *pubsub.Hub) *Registry {
	r := &Registry{engine: e, hub: hub, users: map[string]*user{}}
	r.defaultUser = r.ensure(defaultName)
	e.Users = r
	e.Commands.Register(engine.GroupServer, r.commands())
	e.OnConfig(func(old, next *config.Config) (func(), error) {
		if old.RequirePass == next.RequirePass {
			return nil, nil
		}
		return func() { r.install(defaultName, r.defaultUser.profile.requiring(next.RequirePass)) }, nil
	})
	return r
}

// Start makes the users that the settings ask for, once every command is registered.
func (r *Registry) Start() error {
	r.catalogue = newCatalogue(&r.engine.Commands)
	cfg := r.engine.Config()
	if cfg.ACLFile == "" {
		return r.loadDirectives(cfg.Users)
	}
	if len(cfg.Users) > 0 {
		return fmt.Errorf("%s: users are declared both here and in the aclfile: keep them in one place", cfg.Users[0].Origin)
	}
	if err := r.loadFile(); err != nil {
		return fmt.Errorf("cannot load the users in %s: %w", r.filePath(), err)
	}
	return nil
}

func (r *Registry) loadDirectives(directives []config.UserDirective) error {
	profiles := map[string]*profile{}
	for _, d := range directives {
		if err := r.declare(profiles, d.Words); err != nil {
			return fmt.Errorf("%s: %w", d.Origin, err)
		}
	}
	r.replaceAll(profiles)
	return nil
}

// Directives returns the words after "user" of each line that CONFIG REWRITE should write.
func (r *Registry) Directives() (lines [][]string) {
	if r.engine.Config().ACLFile != "" {
		return nil
	}
	for _, name := range r.names() {
		// A needless line for the default user would override a later edit of requirepass.
		if words := r.users[name].profile.words(toStore); name != defaultName || !slices.Equal(words, r.impliedDefault().words(toStore)) {
			lines = append(lines, append([]string{name}, words...))
		}
	}
	return lines
}

// impliedDefault is the default user when nothing but requirepass speaks of it.
func (r *Registry) impliedDefault() *profile {
	root := newSelector(&r.catalogue, true)
	root.allKeys = true
	root.resetCommands(true)
	return (&profile{enabled: true, selectors: []*selector{root}}).requiring(r.engine.Config().RequirePass)
}

func (r *Registry) names() []string { return slices.Sorted(maps.Keys(r.users)) }

func (r *Registry) ensure(name string) *user {
	if r.users[name] == nil {
		r.users[name] = &user{User: engine.User{Name: name}, registry: r}
	}
	return r.users[name]
}

// install puts a profile in force, for a user that may be new.
func (r *Registry) install(name string, p *profile) {
	u := r.ensure(name)
	u.profile, u.NoPassword, u.Rules = p, p.noPassword, u
	if p.selectors[0].allowsEverything() {
		u.Rules = nil
	}
	if u == r.defaultUser {
		r.engine.SetOpen(p.enabled && p.noPassword)
	}
}

// replaceAll makes some profiles the only users, besides the default one.
func (r *Registry) replaceAll(profiles map[string]*profile) {
	if declared := profiles[defaultName]; declared == nil {
		profiles[defaultName] = r.impliedDefault()
	} else if password := r.engine.Config().RequirePass; password != "" && (declared.noPassword || !declared.accepts([]byte(password))) {
		r.engine.Logger.Warn("requirepass has no effect, since the default user is declared with rules of its own")
	}
	maps.DeleteFunc(r.users, func(name string, _ *user) bool { return profiles[name] == nil })
	for name, p := range profiles {
		if r.install(name, p); slices.ContainsFunc(p.selectors, func(s *selector) bool { return s.databases != nil }) {
			r.engine.Logger.Warn("rules that are limited to some databases are not supported, and allow nothing", "user", name)
		}
	}
}
