package stream

import (
	"slices"
	"strings"
)

type member interface{ Group | Consumer | producer }

// A roster holds named things, each under a number that it keeps while it stays.
type roster[T member] struct {
	seats []seat[T]
	count int
	large *rosterIndex // nil while a search of the seats is quicker
}

type seat[T member] struct {
	name     string
	occupant *T // nil if it is vacant
}

type rosterIndex struct {
	numbers map[string]uint32
	vacant  []uint32
}

const (
	fewSeats = 8
	// seatBytes is about what a seat takes, with its share of the index.
	seatBytes = 48
)

// find returns nil if there is no such name.
func (r *roster[T]) find(name []byte) *T {
	if r.large != nil {
		if number, found := r.large.numbers[string(name)]; found {
			return r.seats[number].occupant
		}
		return nil
	}
	for i := range r.seats {
		if s := &r.seats[i]; s.name == string(name) && s.occupant != nil {
			return s.occupant
		}
	}
	return nil
}

// add takes a name that is new.
func (r *roster[T]) add(name string, occupant *T) (number uint32) {
	switch {
	case r.count == len(r.seats):
		number, r.seats = uint32(r.count), append(r.seats, seat[T]{})
	case r.large == nil:
		number = uint32(slices.Index(r.seats, seat[T]{}))
	default:
		last := len(r.large.vacant) - 1
		number, r.large.vacant = r.large.vacant[last], r.large.vacant[:last]
	}
	r.seats[number] = seat[T]{name, occupant}
	if r.count++; r.large != nil {
		r.large.numbers[name] = number
	} else if r.count > fewSeats {
		r.large = &rosterIndex{numbers: map[string]uint32{}}
		for i, s := range r.seats {
			r.large.numbers[s.name] = uint32(i)
		}
	}
	return number
}

func (r *roster[T]) remove(number uint32) {
	if r.count--; r.count == 0 {
		*r = roster[T]{}
		return
	}
	if r.large != nil {
		delete(r.large.numbers, r.seats[number].name)
		r.large.vacant = append(r.large.vacant, number)
	}
	r.seats[number] = seat[T]{}
}

// all yields the occupants in no particular order.
func (r *roster[T]) all(yield func(*T) bool) {
	for _, s := range r.seats {
		if s.occupant != nil && !yield(s.occupant) {
			return
		}
	}
}

// sorted returns the occupants in the order of their names.
func (r *roster[T]) sorted() []*T {
	seats := slices.DeleteFunc(slices.Clone(r.seats), func(s seat[T]) bool { return s.occupant == nil })
	slices.SortFunc(seats, func(a, b seat[T]) int { return strings.Compare(a.name, b.name) })
	occupants := make([]*T, len(seats))
	for i := range seats {
		occupants[i] = seats[i].occupant
	}
	return occupants
}

// lastOccupant and dropLast take a roster apart.
func (r *roster[T]) lastOccupant() *T { return r.seats[len(r.seats)-1].occupant }
func (r *roster[T]) dropLast()        { r.seats = r.seats[:len(r.seats)-1] }
