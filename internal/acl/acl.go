// Package acl holds the users of a server, and the rules on what each may do.
package acl

import (
	"crypto/sha256"
	"crypto/subtle"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/engine"
)

// A Registry is the users of one server. The engine's lock guards it.
type Registry struct {
	engine *engine.Engine
	user   engine.User
}

// New registers the ACL commands and becomes the engine's Users.
func New(e *engine.Engine) *Registry {
	r := &Registry{engine: e, user: engine.User{Name: "default"}}
	e.Users = r
	e.OnConfig(func(_, next *config.Config) (func(), error) {
		return func() { e.SetOpen(next.RequirePass == "") }, nil
	})
	return r
}

// Start makes the users that the settings ask for, once every command is registered.
func (r *Registry) Start() error {
	r.engine.SetOpen(r.engine.Config().RequirePass == "")
	return nil
}

// Directives returns the words after "user" of each line that CONFIG REWRITE should write.
func (r *Registry) Directives() [][]string { return nil }

// Default implements engine.Users.
func (r *Registry) Default() *engine.User { return &r.user }

// Find implements engine.Users.
func (r *Registry) Find(name string) *engine.User {
	if name != r.user.Name {
		return nil
	}
	return &r.user
}

// Certify implements engine.Users.
func (r *Registry) Certify(*engine.Client) {}

// Authenticate implements engine.Users.
func (r *Registry) Authenticate(c *engine.Client, name, password []byte) error {
	// Comparing digests takes the same time whatever the lengths.
	required := r.engine.Config().RequirePass
	given, wanted := sha256.Sum256(password), sha256.Sum256([]byte(required))
	if string(name) != r.user.Name || required != "" && subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
		return engine.Error("WRONGPASS invalid username-password pair or user is disabled.")
	}
	c.Authenticated = true
	return nil
}
