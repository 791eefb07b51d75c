package acl

import (
	"slices"

	"github.com/redpoll/redpoll/internal/engine"
)

// Default implements engine.Users.
func (r *Registry) Default() *engine.User { return &r.defaultUser.User }

// Find implements engine.Users.
func (r *Registry) Find(name string) *engine.User {
	if u := r.users[name]; u != nil {
		return &u.User
	}
	return nil
}

// Certify implements engine.Users.
func (r *Registry) Certify(c *engine.Client) {
	if u := r.users[c.Peer.CertificateName]; u != nil && u.profile.enabled {
		c.User, c.Authenticated = &u.User, true
		return
	}
	r.record(c, denialKind{reason: badCertificate, context: engine.AtTopLevel, username: clip([]byte(c.Peer.CertificateName))})
}

// Authenticate implements engine.Users.
func (r *Registry) Authenticate(c *engine.Call, name, password []byte) error {
	if u := r.users[string(name)]; u != nil && u.profile.accepts(password) && u.profile.enabled {
		c.Client.User, c.Client.Authenticated = &u.User, true
		return nil
	}
	r.record(c.Client, denialKind{reason: badPassword, context: c.Context(), object: clip(c.Args[0]), username: clip(name)})
	return engine.Error("WRONGPASS invalid username-password pair or user is disabled.")
}

// dropClients closes the connections whose user has gone, or has lost a channel that they listen to.
func (r *Registry) dropClients(caller *engine.Client, changed func(*engine.User) bool) {
	for _, c := range r.engine.Clients() {
		if c.User == nil || !changed(c.User) {
			continue
		}
		if u := r.users[c.User.Name]; u != nil && r.mayKeepListening(c, u.profile) {
			continue
		}
		c.User, c.Authenticated = r.Default(), false
		if c == caller {
			c.Quit()
		} else {
			c.Kill()
		}
		c.Unsubscribe()
	}
}

func (r *Registry) mayKeepListening(c *engine.Client, p *profile) bool {
	if !c.Subscribed() || slices.ContainsFunc(p.selectors, func(s *selector) bool { return s.allChannels }) {
		return true
	}
	for name, isPattern := range r.hub.Subscriptions(c) {
		if !slices.ContainsFunc(p.selectors, func(s *selector) bool { return s.allowsChannel([]byte(name), isPattern) }) {
			return false
		}
	}
	return true
}
