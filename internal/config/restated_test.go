package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOwnFixedSettingsAcceptOnlyTheirPresentValues(t *testing.T) {
	_, err := Default().Update([]string{"event-loops", "0", "load-from", LoadAuto, "metrics-addr", ""})
	assert.NoError(t, err)
	for name, value := range map[string]string{"event-loops": "3", "load-from": LoadLog, "metrics-addr": "127.0.0.1:9"} {
		_, err := Default().Update([]string{name, value})
		assert.ErrorContains(t, err, immutable, name)
	}
}
