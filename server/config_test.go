package server

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestConfigSetKeepsSecrets(t *testing.T) {
	request := "CONFIG SET hz 1 REQUIREPASS a primaryauth b timeout 2 tls-key-file-pass c requirpass d"
	assert.Equal(t, []int{5, 7, 11, 13}, configSecrets(bytes.Fields([]byte(request))))
	// With a word missing, the pairs cannot be told apart, so more is hidden.
	assert.Equal(t, []int{4}, configSecrets(bytes.Fields([]byte("CONFIG SET maxmemory requirepass a"))))
	assert.Equal(t, []int{3, 4}, configSecrets(bytes.Fields([]byte("CONFIG SET requirepass a masterauth"))))
}

func TestEmbeddedServerRefusesSettingsOfTheProcess(t *testing.T) {
	for name, value := range map[string]string{"daemonize": "yes", "logfile": "log", "pidfile": "pid", "oom-score-adj": "yes"} {
		_, err := New(Options{Settings: map[string]string{name: value}})
		require.ErrorContains(t, err, "not supported in an embedded server", name)
	}
}
