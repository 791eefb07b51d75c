package commands

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMigrateSecrets(t *testing.T) {
	for options, want := range map[string][]int{
		"COPY":                nil,
		"AUTH keys AUTH2 u p": {7, 9, 10},
		"WRONG AUTH p":        {8},
		"AUTH2 u":             {7},
		"KEYS auth k":         nil,
	} {
		assert.Equal(t, want, migrateSecrets(bytes.Fields([]byte("MIGRATE host 1 auth 0 5 "+options))), options)
	}
}
