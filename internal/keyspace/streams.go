package keyspace

// StreamFeatures say what a file must be able to hold for the streams in it.
type StreamFeatures struct{ Any bool }

func (ks *Keyspace) streamFeatures() StreamFeatures { return StreamFeatures{} }
