package vm

import lua "github.com/yuin/gopher-lua"

// traits are what a lua.LTable has no field for. A table with any has a copy of
// the VM's shim as its Metatable, and the traits hang from that copy. The shim
// sends each event to our own metamethods, so the machine never sees a script's.
type traits struct {
	metatable *lua.LTable
	readOnly  bool
	sparse    bool // The hash part may hold keys that the machine seeks in the array.
}

func (*traits) String() string       { return "traits" }
func (*traits) Type() lua.LValueType { return lua.LTUserData }

func traitsOf(t *lua.LTable) traits {
	if shim, ok := t.Metatable.(*lua.LTable); ok {
		return *shim.Metatable.(*traits)
	}
	return traits{}
}

func (v *VM) setTraits(t *lua.LTable, value traits) {
	if shim, ok := t.Metatable.(*lua.LTable); ok {
		*shim.Metatable.(*traits) = value
		return
	}
	both := &struct {
		shim   lua.LTable
		traits traits
	}{v.shim, value}
	both.shim.Metatable = &both.traits
	t.Metatable = &both.shim
}

// Metatable returns t's metatable or nil. The field of that name is not it.
func Metatable(t *lua.LTable) *lua.LTable { return traitsOf(t).metatable }

// SetMetatable sets or, given nil, removes t's metatable, even if t is read-only.
func (v *VM) SetMetatable(t, metatable *lua.LTable) {
	traits := traitsOf(t)
	traits.metatable = metatable
	v.setTraits(t, traits)
}

// SetReadOnly stops scripts from changing t, or allows it again. Go can still
// write to it with RawSetString.
func (v *VM) SetReadOnly(t *lua.LTable, readOnly bool) {
	traits := traitsOf(t)
	traits.readOnly = readOnly
	v.setTraits(t, traits)
}

// Freeze makes t read-only, with its metatable and every table that they reach.
func (v *VM) Freeze(t *lua.LTable) {
	if t == nil || traitsOf(t).readOnly {
		return
	}
	v.SetReadOnly(t, true)
	v.Freeze(Metatable(t))
	for _, value := range Pairs(t) {
		if inner, ok := value.(*lua.LTable); ok {
			v.Freeze(inner)
		}
	}
}

// Index returns object[key] with metamethods, like lua_gettable.
func (v *VM) Index(L *lua.LState, object, key lua.LValue) lua.LValue {
	for range maxChain {
		t, isTable := object.(*lua.LTable)
		if isTable {
			if value := Get(t, key); !isNil(value) {
				return value
			}
		}
		handler := v.metamethod(object, "__index")
		switch {
		case handler.Type() == lua.LTFunction:
			return v.apply(L, handler, object, key)
		case !isNil(handler):
			object = handler
		case isTable:
			return lua.LNil
		default:
			runtimeError(L, "attempt to index a "+object.Type().String()+" value")
		}
	}
	runtimeError(L, "loop in gettable")
	return nil
}

// maxChain bounds a chain of __index or __newindex tables.
const maxChain = 100

func (v *VM) metatableOf(value lua.LValue) *lua.LTable {
	switch value := value.(type) {
	case *lua.LTable:
		return Metatable(value)
	case lua.LString:
		return v.stringMeta
	}
	return nil
}

func (v *VM) metamethod(value lua.LValue, event string) lua.LValue {
	if metatable := v.metatableOf(value); metatable != nil {
		return metatable.RawGetString(event)
	}
	return lua.LNil
}
