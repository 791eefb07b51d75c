package persistence_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/redpoll/redpoll/persistence"
)

func TestRenameOntoADirectoryFails(t *testing.T) {
	from := filepath.Join(t.TempDir(), "temp.rdb")
	require.NoError(t, os.WriteFile(from, nil, 0o600))
	require.Error(t, persistence.OS{}.Rename(from, t.TempDir()))
	require.FileExists(t, from)
}
