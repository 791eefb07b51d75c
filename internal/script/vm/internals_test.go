package vm

import (
	"reflect"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"github.com/stretchr/testify/require"
)

func TestMirrorsMatchTheLibrary(t *testing.T) {
	state := reflect.TypeFor[lua.LState]()
	pointee := func(name string) reflect.Type {
		field, found := state.FieldByName(name)
		require.True(t, found, name)
		return field.Type.Elem()
	}
	for mirror, original := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[tableFields](): reflect.TypeFor[lua.LTable](),
		reflect.TypeFor[stateFields](): state,
		reflect.TypeFor[frame]():       pointee("currentFrame"),
		reflect.TypeFor[registers]():   pointee("reg"),
		reflect.TypeFor[upvalue]():     pointee("uvcache"),
	} {
		if mirror == reflect.TypeFor[upvalue]() { // We allocate these, so the mirror must be whole.
			require.Equal(t, original.Size(), mirror.Size())
		}
		for i := range mirror.NumField() {
			ours, theirs := mirror.Field(i), original.Field(i)
			require.Equal(t, theirs.Name, ours.Name, mirror)
			require.Equal(t, theirs.Offset, ours.Offset, ours.Name)
			require.Equal(t, theirs.Type.Size(), ours.Type.Size(), ours.Name)
			if kind := ours.Type.Kind(); kind == reflect.Slice || kind == reflect.Map {
				require.Equal(t, theirs.Type, ours.Type, ours.Name)
			}
		}
	}
}
