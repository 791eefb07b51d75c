package config

import "math"

// Access is the settings of who may do what.
type Access struct {
	ACLFile          string
	ACLLogMaxLen     int64
	ACLPubSubDefault string
	// Users are the "user" directives, in order.
	Users       []UserDirective
	EnableDebug string // "no", "yes" or "local".
	// EnableProtected takes the same values.
	EnableProtected string
	HideUserData    bool
	// Renames are the "rename-command" directives, in order.
	Renames []Rename
}

// A UserDirective is a user's name and rules, and where they were given, as an error should name that.
type UserDirective struct {
	Words  []string
	Origin string
}

// A Rename gives a command a new name, or takes it from clients if that is empty.
type Rename struct{ From, To, Origin string }

var accessSettings = []setting{
	{name: "aclfile", kind: freeText, change: atStart, field: textField(func(c *Config) *string { return &c.ACLFile }), help: "File of users and their rules."},
	{name: "acllog-max-len", initial: "128", kind: longCount, field: intField(func(c *Config) *int64 { return &c.ACLLogMaxLen }), help: "Refusals that ACL LOG remembers."},
	{name: "acl-pubsub-default", initial: "resetchannels", kind: oneOf("allchannels", "resetchannels"), field: textField(func(c *Config) *string { return &c.ACLPubSubDefault }),
		help: "Channels that a new user may use."},
	{name: "enable-debug-command", initial: "no", kind: oneOf("no", "yes", "local"), change: atStart, field: textField(func(c *Config) *string { return &c.EnableDebug }),
		help: "Who may run DEBUG."},
	{name: "enable-module-command", initial: "no", kind: oneOf("no", "yes", "local"), change: atStart,
		help: "Who may run MODULE. Redpoll has no modules, so no one can load one."},
	{name: "enable-protected-configs", initial: "no", kind: oneOf("no", "yes", "local"), change: atStart,
		field: textField(func(c *Config) *string { return &c.EnableProtected }), help: "Who may change dir and dbfilename with CONFIG SET."},
	{name: "hide-user-data-from-log", initial: "no", kind: yesNo, field: boolField(func(c *Config) *bool { return &c.HideUserData }),
		help: "Keep keys and values out of the log."},
	{name: "socket-mark-id", initial: "0", kind: integer(0, math.MaxUint32), change: atStart, only: only("0"),
		help: "Firewall mark for listening sockets."},
}
