package engine

// AtLull asks for f to be called once, with the lock held, when writers have stopped
// arriving, or before long. Work with a fixed cost, such as a
// sync, is best started then: every client that could join it has.
func (e *Engine) AtLull(f func()) {
	e.atLull = f
	e.lullWanted.Store(true)
}

// LullWanted reports whether Lull has anything to do. It needs no lock.
func (e *Engine) LullWanted() bool { return e.lullWanted.Load() }

// Lull is for transports. It takes the lock.
func (e *Engine) Lull() {
	if e.LullWanted() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.lull()
	}
}

func (e *Engine) lull() {
	if e.lullWanted.Swap(false) {
		e.atLull()
	}
}
