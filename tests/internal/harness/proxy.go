package harness

import (
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Proxy relays loopback connections to a target, and breaks them on demand.
// It is safe for concurrent use.
type Proxy struct {
	listener net.Listener
	target   string
	relays   sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	links   map[*proxyLink]struct{}
	stalled bool
	closed  bool
	fault   func() // runs with mu held once budget bytes have come from the target
	budget  int
}

type proxyLink struct {
	client, target net.Conn
	cut            bool
}

// NewProxy relays to the target's TCP address until the test ends.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &Proxy{listener: listener, target: target, links: map[*proxyLink]struct{}{}}
	p.changed = sync.NewCond(&p.mu)
	p.relays.Go(p.accept)
	t.Cleanup(func() {
		_ = listener.Close()
		p.locked(func() { p.closed = true; p.cutAll() })
		p.relays.Wait()
	})
	return p
}

// Addr is where to connect in place of the target.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Cut closes the current connections and drops what they held. New ones are accepted.
func (p *Proxy) Cut() { p.locked(p.cutAll) }

// Stall holds back bytes and hang-ups in both directions, on new connections too, as a partition would.
func (p *Proxy) Stall() { p.locked(func() { p.stalled = true }) }

// Resume ends a stall.
func (p *Proxy) Resume() { p.locked(func() { p.stalled = false }) }

// CutAfter cuts once n more bytes have passed from the target. It replaces any fault still pending.
func (p *Proxy) CutAfter(n int) { p.locked(func() { p.fault, p.budget = p.cutAll, n }) }

// StallAfter stalls once n more bytes have passed from the target. It replaces any fault still pending.
func (p *Proxy) StallAfter(n int) {
	p.locked(func() { p.fault, p.budget = func() { p.stalled = true }, n })
}

// Pending reports whether the last CutAfter or StallAfter has yet to strike.
func (p *Proxy) Pending() (pending bool) {
	p.locked(func() { pending = p.fault != nil })
	return pending
}

func (p *Proxy) locked(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}

func (p *Proxy) cutAll() {
	for link := range p.links {
		p.cut(link)
	}
}

func (p *Proxy) cut(link *proxyLink) {
	link.cut = true
	_ = link.client.Close()
	_ = link.target.Close()
	delete(p.links, link)
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		target, err := net.DialTimeout("tcp", p.target, Patience)
		if err != nil {
			_ = client.Close()
			continue
		}
		link := &proxyLink{client: client, target: target}
		p.locked(func() {
			p.links[link] = struct{}{}
			if p.closed {
				p.cut(link)
			}
		})
		p.relays.Go(func() { p.relay(link, client, target) })
		p.relays.Go(func() { p.relay(link, target, client) })
	}
}

func (p *Proxy) relay(link *proxyLink, from, to net.Conn) {
	defer p.locked(func() { p.cut(link) })
	buf := make([]byte, 32<<10)
	for {
		n, err := from.Read(buf)
		if err != nil {
			p.admit(link, 0, false)
			return
		}
		for data := buf[:n]; len(data) > 0; {
			size, fault := p.admit(link, len(data), from == link.target)
			_, err := to.Write(data[:size])
			if fault {
				p.locked(p.strike)
			}
			if err != nil {
				return
			}
			data = data[size:]
		}
	}
}

// admit waits out a stall. It returns how many of n bytes may pass, and whether a fault follows them.
func (p *Proxy) admit(link *proxyLink, n int, counted bool) (size int, fault bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.stalled && !link.cut {
		p.changed.Wait()
	}
	if !counted || p.fault == nil || link.cut {
		return n, false
	}
	size = min(n, p.budget)
	p.budget -= size
	return size, p.budget == 0
}

func (p *Proxy) strike() {
	if p.fault != nil && p.budget == 0 {
		p.fault()
		p.fault = nil
	}
}
