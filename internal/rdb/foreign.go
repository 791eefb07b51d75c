package rdb

// What Redpoll cannot hold is still read to its end, which tells it from damage
// and lets a check go on past it.

// skipForeign passes over a value and says what it was.
func (d *decoder) skipForeign(valueType byte) string {
	switch valueType {
	case typeUntaggedModule:
		start := d.offset()
		d.stop(&Error{start, "a value of the module type " + moduleName(d.number()) + ", in a form that only the module can read", true})
		return ""
	case typeModule:
		name := moduleName(d.number())
		d.skipModuleItems()
		return "a value of the module type " + name
	}
	d.skipArray()
	return "an array"
}

// moduleName spells out the nine letters that a module's id holds above its version.
func moduleName(id uint64) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	var name [9]byte
	for i := range name {
		name[i] = letters[id>>(58-6*i)&63]
	}
	return string(name[:])
}

// skipModuleItems reports whether there was a string among them.
func (d *decoder) skipModuleItems() (hadText bool) {
	const end, signedTag, unsignedTag, floatTag, doubleTag, textTag = 0, 1, 2, 3, 4, 5
	for {
		switch d.number() {
		case end:
			return hadText
		case signedTag, unsignedTag:
			d.number()
		case floatTag:
			d.take(4)
		case doubleTag:
			d.take(8)
		case textTag:
			d.skipText()
			hadText = true
		default:
			d.fail("a module's data has an unknown tag")
		}
	}
}

func (d *decoder) skipArray() {
	const textTag, integerTag, doubleTag, shortTextTag = 0, 1, 2, 3
	n := d.count()
	if d.number() == 1 {
		d.number() // the index of the last insert
	}
	for ; n > 0 && d.err == nil; n-- {
		d.number()
		switch d.number() {
		case textTag, shortTextTag:
			d.skipText()
		case integerTag, doubleTag:
			d.take(8)
		default:
			d.fail("an array has an element of an unknown kind")
		}
	}
}

// skipForeignRecord passes over a record that is no key, and says what would be
// lost with it, if anything.
func (d *decoder) skipForeignRecord(opcode byte) (lost string) {
	switch {
	case opcode == opEarlyFunction:
		d.skipText()
		d.skipText()
		if d.number() != 0 {
			d.skipText() // its description
		}
		d.skipText()
		return "a function library in the form of a release candidate"
	case opcode == opModuleAux:
		// A module that was never used writes only counts and flags. Anything
		// that a user made, such as a search index, has a name.
		if name := moduleName(d.number()); d.skipModuleItems() {
			return "data of the module type " + name
		}
	case d.version == valkeyVersion: // a slot import, which means nothing outside its cluster
		d.skipText()
		for range d.each {
			d.skipNumbers(2)
		}
	default:
		for range d.each {
			d.take(4)
			d.skipModuleItems()
			lost = "a module's metadata"
		}
	}
	return lost
}
