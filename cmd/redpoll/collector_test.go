package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheCollectorGetsWhatTheDataLeaves(t *testing.T) {
	assert.EqualValues(t, 900, collectorLimit(1000, 0))
	assert.EqualValues(t, 200, collectorLimit(1000, 700))
	assert.EqualValues(t, 100, collectorLimit(1000, 990))
}
