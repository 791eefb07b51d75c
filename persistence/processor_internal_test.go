package persistence

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBorrowedProcessorsAreGivenBack(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	first, second := borrowProcessor(), borrowProcessor()
	require.Equal(t, 2, runtime.GOMAXPROCS(0))
	first()
	second()
	require.Equal(t, 1, runtime.GOMAXPROCS(0))

	runtime.GOMAXPROCS(3)
	borrowProcessor()()
	require.Equal(t, 3, runtime.GOMAXPROCS(0))
}
