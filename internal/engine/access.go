package engine

import "errors"

// A User is whom a client acts as.
type User struct {
	Name string
	// NoPassword is set if any password will do.
	NoPassword bool
	// Rules is nil if the user may do everything.
	Rules Rules
}

// A Context is where a request comes from, as ACL LOG names it.
type Context string

// The contexts.
const (
	AtTopLevel    Context = "toplevel"
	InTransaction Context = "multi"
	InScript      Context = "lua"
)

// Rules say what a user may do. A request has its command's arity.
type Rules interface {
	// Permit returns the error for a request that the client may not make, and records that.
	Permit(c *Client, in Context, command *Command, args [][]byte) error
	// Allows only answers.
	Allows(command *Command, args [][]byte) bool
	// AllowsWithAnyKey reports whether they would allow the request whichever keys it went on to read.
	AllowsWithAnyKey(command *Command, args [][]byte) bool
}

// A Denial is the error for a request that breaks a user's rules.
type Denial struct {
	// Text is the usual wording, and Revoked the one that EXEC uses.
	Text, Revoked string
}

func (d *Denial) Error() string { return "NOPERM " + d.Text }

// Users are all the users of a server.
type Users interface {
	Default() *User
	// Find returns nil if there is none of that name.
	Find(name string) *User
	// Authenticate makes the caller act as a user, if the password is right.
	Authenticate(c *Call, name, password []byte) error
	// Certify makes a new client act as the user that its certificate names, if there is one.
	Certify(c *Client)
}

// SetOpen says whether a new client is the default user without giving a password.
func (e *Engine) SetOpen(open bool) { e.open.Store(open) }

// Open needs no lock.
func (e *Engine) Open() bool { return e.open.Load() }

// NeedsAuth reports whether the client must give a password before anything else.
func (c *Client) NeedsAuth() bool { return !c.Authenticated && !c.engine.Open() }

// Context returns where a command that scripts cannot call has come from.
func (c *Call) Context() Context { return c.Client.context() }

func (c *Client) context() Context {
	if c.tx != nil {
		return InTransaction
	}
	return AtTopLevel
}

// errRevoked is for a queued command whose user has lost a permission by the time of EXEC.
func errRevoked(err error) error {
	if denial, ok := errors.AsType[*Denial](err); ok {
		return Error("NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC call. " +
			"This command is no longer allowed for the following reason: " + denial.Revoked)
	}
	return err
}

// errInScript is for a command that a script may not call.
func errInScript(err error) error {
	if denial, ok := errors.AsType[*Denial](err); ok {
		return Error("ERR ACL failure in script: " + denial.Text)
	}
	return err
}

func (c *Client) permit(in Context, r *request) error {
	if !c.bound() {
		return nil
	}
	return c.User.Rules.Permit(c, in, r.command, r.args)
}

// bound reports whether any rules limit the client.
func (c *Client) bound() bool { return c.User != nil && c.User.Rules != nil }

// MayReadAnyKey is for a command that reads keys which its arguments do not name.
func (c *Call) MayReadAnyKey() bool {
	return !c.Client.bound() || c.Client.User.Rules.AllowsWithAnyKey(c.Command, c.Args)
}

// Permits is redis.acl_check_cmd.
func (s *Script) Permits(args [][]byte) (bool, error) {
	command := s.engine.Commands.Resolve(args)
	switch {
	case command == nil:
		return false, Error("ERR Invalid command passed to redis.acl_check_cmd()")
	case !command.Accepts(len(args)):
		return false, Error("ERR Wrong number of args for redis.acl_check_cmd()")
	}
	return !s.caller.bound() || s.caller.User.Rules.Allows(command, args), nil
}

// SecretsFrom is the Secrets of a command whose arguments are all secret from a position on.
func SecretsFrom(first int) func(args [][]byte) []int {
	return func(args [][]byte) (positions []int) {
		for i := first; i < len(args); i++ {
			positions = append(positions, i)
		}
		return positions
	}
}
