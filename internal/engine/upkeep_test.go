package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestALateSliceMakesUpForItsPause(t *testing.T) {
	u := upkeep{due: time.Unix(1000, 0), unfinished: true}
	assert.Equal(t, upkeepSlice, u.sliceLength(u.due.Add(-time.Hour)))
	assert.Equal(t, 2*upkeepSlice, u.sliceLength(u.due.Add(upkeepPause)))
	assert.Equal(t, time.Millisecond, u.sliceLength(u.due.Add(1000*time.Hour)))
	u.unfinished = false
	assert.Equal(t, upkeepSlice, u.sliceLength(u.due.Add(time.Second)))
}
