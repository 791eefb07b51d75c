package geohash

import "math"

// An Area is a circle or a box around a point.
type Area struct {
	Centre Point
	Box    bool
	// Width and Height are measured from the centre, so both are a circle's radius.
	Width, Height float64
	// Unit is the metres in one unit of those two.
	Unit float64
}

// MaxWindows is the most that a search has.
const MaxWindows = len(neighbours)

// A Window is a rectangle of the finest cells, given by the hashes of two corners.
type Window struct{ low, high uint64 }

// Low returns the lowest score in the window.
func (w Window) Low() float64 { return float64(int64(w.low)) }

// Past reports whether a score, not below Low, is above all in the window.
func (w Window) Past(score float64) bool { return score >= 1<<62 || uint64(int64(score)) > w.high }

// Holds reports whether a score between Low and Past lies in the window.
func (w Window) Holds(score float64) bool {
	hash := uint64(int64(score))
	return hash&latitudeBits-w.low&latitudeBits <= w.high&latitudeBits-w.low&latitudeBits &&
		hash&longitudeBits-w.low&longitudeBits <= w.high&longitudeBits-w.low&longitudeBits
}

// A Search says where to look for the points of an area, and tests them.
type Search struct {
	centre        position
	box           bool
	width, height float64 // in metres
	windows       [MaxWindows]Window
	count         int
}

// neighbours are the steps east and north from the centre's cell, in the order of Redis's results.
var neighbours = [...][2]int{{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}}

// A span is the slices of an axis from one to another, inclusive.
type span struct{ first, last uint32 }

// Plan prepares the search of an area. The cells are those that Redis visits, since
// they decide the order of results, but each is cut down to what is within reach.
func (s *Search) Plan(a *Area) {
	s.centre, s.box, s.width, s.height, s.count = a.Centre.position(), a.Box, a.Width*a.Unit, a.Height*a.Unit, 0
	across, along := s.grid(a)
	reachAcross, reachAlong := s.reach(a.Centre)
	var columns, rows [3]span
	for i := range 3 {
		columns[i], rows[i] = across.neighbour(i-1, reachAcross), along.neighbour(i-1, reachAlong)
	}
	for _, step := range &neighbours {
		if x, y := columns[1+step[0]], rows[1+step[1]]; x.first <= x.last && y.first <= y.last {
			s.windows[s.count] = Window{interleave(x.first, y.first), interleave(x.last, y.last)}
			s.count++
		}
	}
}

// Windows returns where to look, in order.
func (s *Search) Windows() []Window { return s.windows[:s.count] }

// Measure returns the metres from the centre to a score in a window, and whether it lies in the area.
func (s *Search) Measure(score float64) (metres float64, inside bool) {
	p := decodeHash(uint64(int64(score))).position()
	if s.box {
		abreast := position{s.centre.longitude, p.latitude, p.cosLatitude}
		if p.meridianDistance(s.centre) > s.height || p.distance(abreast) > s.width {
			return 0, false
		}
	}
	metres = s.centre.distance(p)
	return metres, s.box || metres <= s.width
}

// A strip is one axis of the grid around the centre.
type strip struct {
	axis          axis
	centre, reach float64 // in degrees
	level         int
	slice         uint32
}

func (t *strip) setLevel(level int) { t.level, t.slice = level, t.axis.slice(t.centre, level) }

// beside returns the slice one step away, going round at the ends.
func (t *strip) beside(step int) uint32 { return (t.slice + uint32(step)) & (1<<t.level - 1) }

// covers reports whether the slices on either side reach far enough.
func (t *strip) covers() bool {
	return t.axis.edge(t.beside(1)+1, t.level) >= t.centre+t.reach && t.axis.edge(t.beside(-1), t.level) <= t.centre-t.reach
}

// neighbour returns the finest slices in the one a step away that are within a span and need searching.
func (t *strip) neighbour(step int, within span) span {
	none := span{1, 0}
	slice := t.slice
	switch {
	case step == 0:
	case t.level == 1 && step < 0: // With two slices, both steps lead to the same.
		return none
	case t.level > 1 && step < 0 && t.axis.edge(slice, t.level) < t.centre-t.reach,
		t.level > 1 && step > 0 && t.axis.edge(slice+1, t.level) > t.centre+t.reach:
		return none
	default:
		slice = t.beside(step)
	}
	shift := finest - t.level
	return span{max(slice<<shift, within.first), min((slice+1)<<shift-1, within.last)}
}

// grid chooses cells so large that the centre's and its neighbours cover the area.
func (s *Search) grid(a *Area) (across, along strip) {
	radius := s.width
	if a.Box {
		radius = math.Sqrt(float64(a.Width*a.Width)+float64(a.Height*a.Height)) * a.Unit
	}
	level := levelFor(radius, a.Centre.Latitude)
	across, along = strip{axis: longitudes, centre: a.Centre.Longitude}, strip{axis: latitudes, centre: a.Centre.Latitude}
	across.setLevel(level)
	along.setLevel(level)
	if level == 1 {
		return across, along
	}
	along.reach = s.height / earthMetres / radiansPerDegree
	across.reach = s.width / earthMetres / cos(radians(math.Abs(along.centre)+along.reach)) / radiansPerDegree
	if !across.covers() || !along.covers() {
		across.setLevel(level - 1)
		along.setLevel(level - 1)
	}
	return across, along
}

func levelFor(radius, latitude float64) int {
	const halfEquatorMetres = 20037726.37
	if radius == 0 {
		return finest
	}
	level := -1
	for ; radius < halfEquatorMetres && level < finest+2; radius *= 2 {
		level++
	}
	// Cells narrow towards the poles.
	if math.Abs(latitude) > 66 {
		level--
	}
	if math.Abs(latitude) > 80 {
		level--
	}
	return min(max(level, 1), finest)
}

// reach returns the slices outside which no point can lie in the area.
func (s *Search) reach(centre Point) (across, along span) {
	const margin = 1e-5 // degrees, which is more than a slice or any rounding
	degreesAlong := s.height/earthMetres/radiansPerDegree + margin
	along = latitudes.span(centre.Latitude, degreesAlong)

	narrowest := cos(radians(min(math.Abs(centre.Latitude)+degreesAlong, float64(latitudes))))
	if sine := s.width / (2 * earthMetres) / narrowest; sine < 0.5 {
		// Up to there, this bounds twice the arcsine.
		degrees := 2.1*sine/radiansPerDegree + margin
		if math.Abs(centre.Longitude)+degrees < float64(longitudes) {
			return longitudes.span(centre.Longitude, degrees), along
		}
	}
	return span{0, math.MaxUint32}, along
}

// span returns the slices within some degrees of a coordinate. Any past the axis's end decode to that end.
func (a axis) span(centre, degrees float64) span {
	s := span{a.slice(max(centre-degrees, -float64(a)), finest), math.MaxUint32}
	if centre+degrees < float64(a) {
		s.last = a.slice(centre+degrees, finest)
	}
	return s
}
