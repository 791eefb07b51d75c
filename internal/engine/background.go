package engine

import "runtime"

// AddBackground counts the goroutines that have work which clients may be waiting
// for. It needs no lock.
func (e *Engine) AddBackground(delta int32) { e.background.Add(delta) }

// InBackground counts the caller among them until the result is called.
func (e *Engine) InBackground() (done func()) {
	e.AddBackground(1)
	return func() { e.AddBackground(-1) }
}

// Computing is InBackground for a goroutine that seldom waits for anything.
func (e *Engine) Computing() (done func()) {
	e.computing.Add(1)
	inBackground := e.InBackground()
	return func() {
		e.computing.Add(-1)
		inBackground()
	}
}

// IsComputing reports whether there is one. It needs no lock.
func (e *Engine) IsComputing() bool { return e.computing.Load() > 0 }

// HasBackground reports whether any goroutine is counted. It needs no lock.
func (e *Engine) HasBackground() bool { return e.background.Load() > 0 }

// Yield lets those goroutines run, which on one core they otherwise would only
// every 10 ms. It is called without the lock.
func (e *Engine) Yield() {
	if e.HasBackground() {
		runtime.Gosched()
	}
}
