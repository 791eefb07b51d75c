package rdb

import (
	"fmt"
	"math"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/keyspace"
	"github.com/redpoll/redpoll/internal/numeric"
)

// A decoder reads values into drafts.
type decoder struct {
	input
	version int
	// foreign describes the last value, if it was sound but of no type that we have.
	foreign string
	// Of each value, mostElements are kept, or all if that is 0.
	mostElements, elements int

	walker    walker
	draft     *keyspace.Entry
	store     *datatypes.Store // if nil, nothing is prefetched
	held      []byte           // a field or member, while what goes with it is read
	heldValue []byte
	list      datatypes.List
	set       datatypes.Set
	hash      datatypes.Hash
	sorted    datatypes.SortedSet
}

// value reads a value of some type. If it sets err or foreign, the draft may hold a part of it.
func (d *decoder) value(valueType byte, draft *keyspace.Entry) {
	d.foreign, d.draft, d.elements = "", draft, 0
	switch valueType {
	case typeString:
		draft.SetString(d.text(), keyspace.NoDeadline)
	case typeList, typeListZiplist, typeListOfZiplists, typeListOfListpacks:
		d.list, _ = draft.List()
		d.readList(valueType)
	case typeSet, typeIntset, typeSetListpack:
		d.set, _ = draft.Set()
		d.readSet(valueType)
	case typeSortedSet, typeSortedSetText, typeSortedSetZiplist, typeSortedSetListpack:
		d.sorted, _ = draft.SortedSet()
		d.readSortedSet(valueType)
	case typeHash, typeHashZipmap, typeHashZiplist, typeHashListpack:
		d.hash, _ = draft.Hash()
		d.readHash(valueType)
	case typeEarlyTimedHash, typeEarlyTimedHashListpack, typeTimedHash, typeTimedHashListpack:
		d.hash, _ = draft.Hash()
		d.readTimedHash(valueType)
	case typeStream1, typeStream2, typeStream3, typeStream4, typeStream5:
		d.readStream(valueType)
	default:
		d.foreign = d.skipForeign(valueType)
	}
}

// knowsType reports whether value can read a type.
func (d *decoder) knowsType(valueType byte) bool {
	const neverUsed = 8
	return valueType != neverUsed && (valueType <= typeEarlyTimedHash || valueType <= typeArray && d.version != valkeyVersion)
}

// unpack reads a string and visits the items that are packed in it.
func (d *decoder) unpack(p packing, visit func(item []byte)) {
	start := d.offset()
	if d.walker.visit = visit; !p.walk(&d.walker, d.text()) {
		d.failAt(start, "a "+p.name+" is damaged")
	}
}

// unpackGroups is unpack for items that come in groups. It holds the first of each, and visits the others.
func (d *decoder) unpackGroups(p packing, size int, visit func(place int, item []byte)) {
	start, place := d.offset(), 0
	d.unpack(p, func(item []byte) {
		if place == 0 {
			d.hold(item)
		} else {
			visit(place, item)
		}
		if place++; place == size {
			place = 0
		}
	})
	if place != 0 {
		d.failAt(start, "a "+p.name+" lacks its last item")
	}
}

func (d *decoder) hold(item []byte) { d.held = append(d.held[:0], item...) }

func (d *decoder) failRepeated(what string, name []byte) {
	if d.err == nil {
		d.fail(fmt.Sprintf("the %s %.100q appears twice", what, name))
	}
}

// keeps counts an element, and reports whether the draft is to have it.
func (d *decoder) keeps() bool {
	d.elements++
	return d.mostElements == 0 || d.elements <= d.mostElements
}

func (d *decoder) push(element []byte) {
	if d.keeps() {
		d.list.Push(datatypes.Right, element)
	}
}

func (d *decoder) readList(valueType byte) {
	const bareNode, packedNode = 1, 2
	if valueType == typeListZiplist {
		d.unpack(ziplist, d.push)
		return
	}
	for range d.each {
		if valueType == typeList {
			d.push(d.text())
		} else if valueType == typeListOfZiplists {
			d.unpack(ziplist, d.push)
		} else if node := d.number(); node == bareNode {
			d.push(d.text())
		} else if node == packedNode {
			d.unpack(listpack, d.push)
		} else {
			d.fail("a list has a node of an unknown kind")
		}
	}
}

func (d *decoder) addMember(member []byte) {
	if d.keeps() && !d.set.Add(member) {
		d.failRepeated("member", member)
	}
}

func (d *decoder) readSet(valueType byte) {
	switch valueType {
	case typeIntset:
		d.unpack(intset, d.addMember)
	case typeSetListpack:
		d.unpack(listpack, d.addMember)
	default:
		for range d.members(1, 0) {
			d.addMember(d.text())
		}
	}
}

// addScore adds the held member.
func (d *decoder) addScore(score float64) {
	var m datatypes.Member
	switch d.sorted.Find(&m, d.held); {
	case math.IsNaN(score):
		d.fail("a score is not a number")
	case m.Exists:
		d.failRepeated("member", d.held)
	case d.keeps():
		d.sorted.Put(&m, score)
	}
}

func parseScore(text []byte) float64 {
	if score, ok := numeric.ParseFloatLoose(text); ok && len(text) > 0 {
		return score
	}
	return math.NaN()
}

func (d *decoder) textScore() float64 {
	switch size := d.byte(); size {
	case 253:
		return math.NaN()
	case 254:
		return math.Inf(1)
	case 255:
		return math.Inf(-1)
	default:
		return parseScore(d.take(int(size)))
	}
}

func (d *decoder) readSortedSet(valueType byte) {
	add := func(_ int, score []byte) { d.addScore(parseScore(score)) }
	switch valueType {
	case typeSortedSetZiplist:
		d.unpackGroups(ziplist, 2, add)
	case typeSortedSetListpack:
		d.unpackGroups(listpack, 2, add)
	case typeSortedSetText:
		for range d.each {
			d.hold(d.text())
			d.addScore(d.textScore())
		}
	default:
		for range d.members(1, 8) {
			d.hold(d.text())
			d.addScore(math.Float64frombits(uint64(d.integer(8))))
		}
	}
}

// addValue adds the held field.
func (d *decoder) addValue(value []byte) {
	if d.keeps() && !d.hash.Set(d.held, value) {
		d.failRepeated("field", d.held)
	}
}

func (d *decoder) readHash(valueType byte) {
	add := func(_ int, value []byte) { d.addValue(value) }
	switch valueType {
	case typeHashZipmap:
		d.unpackGroups(zipmap, 2, add)
	case typeHashZiplist:
		d.unpackGroups(ziplist, 2, add)
	case typeHashListpack:
		d.unpackGroups(listpack, 2, add)
	default:
		for range d.members(2, 0) {
			d.hold(d.text())
			d.addValue(d.text())
		}
	}
}
