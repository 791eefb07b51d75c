package diagnostics

import (
	"fmt"
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
)

func (r *Recorder) monitorCommand() engine.Command {
	return engine.Command{Name: "monitor", Arity: 1, Flags: admin, Run: r.monitor,
		Since: "1.0.0", Summary: "Shows every command that the server runs from now on."}
}

func (r *Recorder) monitor(c *engine.Call) error {
	switch {
	case !c.MayBlock():
		return engine.Error("ERR MONITOR isn't allowed for DENY BLOCKING client")
	case c.Client.Monitoring || c.Client.Role == engine.RoleReplica:
		return nil
	}
	c.Client.Monitoring, r.monitors, r.engine.OnCommand = true, append(r.monitors, c.Client), r.show
	c.Reply.OK()
	return nil
}

func (r *Recorder) stopMonitoring(c *engine.Client) {
	if !c.Monitoring {
		return
	}
	c.Monitoring = false
	if r.monitors = slices.DeleteFunc(r.monitors, func(other *engine.Client) bool { return other == c }); len(r.monitors) == 0 {
		r.engine.OnCommand = nil
	}
}

func (r *Recorder) show(c *engine.Client, command *engine.Command, args [][]byte) {
	const maxKeptBytes = 64 << 10
	if command.Flags&engine.Admin != 0 || r.engine.Loading() {
		return
	}
	from, micros := c.Peer.Addr, r.engine.Clock().UnixMicro()
	if c.Peer.Unix {
		from = "unix:" + strings.TrimSuffix(from, ":0")
	}
	line := fmt.Appendf(r.line[:0], "+%d.%06d [%d %s]", micros/1e6, micros%1e6, c.DB().Index, from)
	for _, arg := range redact(command, args) {
		line = appendQuoted(append(line, ' '), arg)
	}
	if line = append(line, "\r\n"...); cap(line) <= maxKeptBytes {
		r.line = line
	}
	for _, monitor := range r.monitors {
		monitor.Push(line)
	}
}

// appendQuoted writes any bytes as printable ASCII, in the form that redis-cli reads back.
func appendQuoted(dst, arg []byte) []byte {
	const escaped, letters, digits = "\\\"\n\r\t\a\b", `\"nrtab`, "0123456789abcdef"
	dst = append(dst, '"')
	for _, b := range arg {
		if i := strings.IndexByte(escaped, b); i >= 0 {
			dst = append(dst, '\\', letters[i])
		} else if b < ' ' || b > '~' {
			dst = append(dst, '\\', 'x', digits[b>>4], digits[b&15])
		} else {
			dst = append(dst, b)
		}
	}
	return append(dst, '"')
}
