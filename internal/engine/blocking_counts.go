package engine

// KeenKeys counts the keys whose deletion would end a client's wait.
func (e *Engine) KeenKeys() (keys int) {
	for _, queue := range e.blocking.queues {
		keys += min(queue.keen, 1)
	}
	return keys
}
