//go:build !linux

package netloop

import "net"

// There are no event loops here, and goroutines serve every listener.
type loop struct{}

func (*loop) wake()  {}
func (*loop) close() {}

func (t *Transport) poll(listeners []net.Listener) error {
	for _, listener := range listeners {
		t.serve(listener)
	}
	return nil
}
