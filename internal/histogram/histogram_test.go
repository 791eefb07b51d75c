package histogram

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPercentilesAreWithinABucket(t *testing.T) {
	var h Histogram
	for us := range 10000 {
		h.Add(time.Duration(us+1)*time.Microsecond, 2)
	}
	for _, p := range []float64{0.01, 1, 50, 99, 99.9, 100} {
		exact := time.Duration(p*100) * time.Microsecond
		assert.GreaterOrEqual(t, h.Percentile(p), exact)
		assert.InEpsilon(t, float64(exact), float64(h.Percentile(p)), 1.0/32)
	}
	assert.EqualValues(t, 2*1048, h.Below(1<<20))
	assert.EqualValues(t, h.Total(), h.Below(1<<40))
}
