package engine

// A request is a command with its arguments, ready to run.
type request struct {
	command *Command // nil if the name is unknown
	args    [][]byte
	wire    []byte    // the request as it arrived, if the log can take that as it is
	hints   hintRange // for its keys, if it runs in the batch that it came in
}

// flags returns those of a request's command, as its script amends them.
func (r *request) flags() Flags {
	if r.command.ScriptFlags != nil && r.command.Accepts(len(r.args)) {
		return r.command.ScriptFlags(r.args).Apply(r.command.Flags)
	}
	return r.command.Flags
}

// flagsFor is flagsOf for a whole request.
func (c *Client) flagsFor(r *request) Flags {
	if r.command.ScriptFlags != nil {
		return r.flags()
	}
	return c.flagsOf(r.command)
}

// flagsOf gives EXEC the flags of its commands.
func (c *Client) flagsOf(command *Command) Flags {
	if c.tx != nil && command.Name == "exec" {
		return c.tx.flags
	}
	return command.Flags
}

// savedArgs holds copies of requests that outlive the buffer they arrived in.
type savedArgs struct {
	bytes []byte
	args  [][]byte
	size  int
}

// save copies arguments. Earlier copies stay where they are when a slice grows.
func (s *savedArgs) save(args [][]byte) [][]byte {
	first := len(s.args)
	for _, arg := range args {
		if cap(s.bytes)-len(s.bytes) < len(arg) {
			s.bytes = make([]byte, 0, max(len(arg), min(2*s.size+64, 64<<10)))
		}
		start := len(s.bytes)
		s.bytes = append(s.bytes, arg...)
		s.args = append(s.args, s.bytes[start:len(s.bytes):len(s.bytes)])
		s.size += len(arg) + len("$0\r\n\r\n")
	}
	return s.args[first:]
}
