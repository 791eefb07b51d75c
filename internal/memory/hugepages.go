package memory

const (
	hugePageBytes = 2 << 20
	hugePagePages = hugePageBytes / pageBytes
)

// promote turns one well-filled stretch of the first chunk into a huge page, once there is
// enough data for that to speed up lookups. The chunk starts with small pages, since a huge
// one is resident as a whole, which a small server would notice.
func (h *Heap) promote() {
	const leastBytes, mostFreePages = 8 << 20, hugePagePages / 16
	if h.usedBytes < leastBytes || h.chunks[1] == nil {
		return
	}
	for stretch, promoted := range h.promoted {
		if !promoted && h.chunks[1].free.count(stretch*hugePagePages, hugePagePages) <= mostFreePages {
			h.promoted[stretch] = true
			collapse(h.mappings[1][stretch*hugePageBytes:][:hugePageBytes])
			return
		}
	}
}
