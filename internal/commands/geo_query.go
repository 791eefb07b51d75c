package commands

import (
	"slices"

	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/geohash"
	"github.com/redpoll/redpoll/internal/numeric"
)

// A geoForm says where a search command has its arguments.
type geoForm struct {
	source, options int
	// fixed is set if the centre and radius lie between those two, as in GEORADIUS.
	fixed bool
}

var (
	aroundPoint  = geoForm{source: 1, options: 6, fixed: true}
	aroundMember = geoForm{source: 1, options: 5, fixed: true}
)

func georadiusSpecs(f geoForm) []engine.KeySpec {
	return append(key(access),
		engine.KeySpec{Flags: overwrite, Keyword: "STORE", SearchFrom: f.options, Step: 1},
		engine.KeySpec{Flags: overwrite, Keyword: "STOREDIST", SearchFrom: f.options, Step: 1})
}

// keys gives what georadiusSpecs describe. If an option is repeated, the key that
// is really written is another, and is added.
func (f geoForm) keys(args [][]byte) []engine.KeyUse {
	keys := []engine.KeyUse{{Index: 1, Flags: access}}
	words := args[f.options:max(len(args)-1, f.options)]
	for _, word := range [...]string{"store", "storedist"} {
		if i := slices.IndexFunc(words, func(arg []byte) bool { return engine.Is(arg, word) }); i >= 0 {
			keys = append(keys, engine.KeyUse{Index: f.options + i + 1, Flags: overwrite})
		}
	}
	written := keys[0]
	for i := 0; i < len(words); i++ {
		if engine.Is(words[i], "store") || engine.Is(words[i], "storedist") {
			i++
			written = engine.KeyUse{Index: f.options + i, Flags: overwrite}
		}
	}
	if !slices.Contains(keys, written) {
		keys = append(keys, written)
	}
	return keys
}

type geoQuery struct {
	geoForm
	places datatypes.SortedSet
	area   geohash.Area

	fromMember, fromPoint, byRadius bool

	withDistance, withHash, withPoint bool

	sorted, descending bool
	count              int // 0 for all
	anyWillDo          bool
	destination        int // its position, or 0
	storeDistances     bool
}

func (q *geoQuery) parse(c *call) (err error) {
	switch {
	case q.geoForm == aroundPoint:
		if q.area.Centre, err = parsePoint(c, 2); err == nil {
			err = q.parseRadius(c, 4)
		}
	case q.geoForm == aroundMember && q.places.Len() > 0: // Without a key, Redis does not look at the radius.
		if err = q.centreOn(c.Args[2]); err == nil {
			err = q.parseRadius(c, 3)
		}
	case q.source == 2:
		q.destination = 1
	}
	for i := q.options; i < len(c.Args) && err == nil; i++ {
		var values int
		if values, err = q.parseArea(c, i); values == 0 {
			values, err = q.parseOption(c, i)
		}
		i += values
	}
	if err != nil {
		return err
	}
	return q.check(c)
}

// parseArea reads an option that gives the centre or the shape, and returns how many values it has, or 0 for any other.
func (q *geoQuery) parseArea(c *call, i int) (values int, err error) {
	switch rest := len(c.Args) - i - 1; {
	case q.fixed:
	case c.Is(i, "fromlonlat") && rest >= 2 && !q.fromMember:
		q.fromPoint = true
		q.area.Centre, err = parsePoint(c, i+1)
		return 2, err
	case c.Is(i, "byradius") && rest >= 2 && !q.area.Box:
		return 2, q.parseRadius(c, i+1)
	case c.Is(i, "frommember") && rest >= 1 && !q.fromPoint:
		return 1, q.centreOn(c.Args[i+1])
	case c.Is(i, "bybox") && rest >= 3 && !q.byRadius:
		return 3, q.parseBox(c, i+1)
	}
	return 0, nil
}

func (q *geoQuery) parseOption(c *call, i int) (values int, err error) {
	switch last := i+1 == len(c.Args); {
	case c.Is(i, "asc"), c.Is(i, "desc"):
		q.sorted, q.descending = true, c.Is(i, "desc")
	case c.Is(i, "count") && !last:
		count, err := c.Int(i + 1)
		if q.count = int(count); err == nil && count <= 0 {
			err = engine.Error("ERR COUNT must be > 0")
		}
		return 1, err
	case c.Is(i, "withdist"):
		q.withDistance = true
	case c.Is(i, "withcoord"):
		q.withPoint = true
	case c.Is(i, "withhash"):
		q.withHash = true
	case c.Is(i, "any"):
		q.anyWillDo = true
	case c.Is(i, "storedist") && q.source == 2:
		q.storeDistances = true
	case (c.Is(i, "store") || c.Is(i, "storedist")) && !last && q.fixed && c.Command.Flags&writes != 0:
		q.destination, q.storeDistances = i+1, c.Is(i, "storedist")
		return 1, nil
	default:
		return 0, errSyntax
	}
	return 0, nil
}

func (q *geoQuery) check(c *call) error {
	const withOptions = " is not compatible with WITHDIST, WITHHASH and WITHCOORD options"
	switch conflict := q.destination != 0 && q.details() > 0; {
	case conflict && q.fixed:
		return engine.Error("ERR STORE option in GEORADIUS" + withOptions)
	case conflict:
		return engine.Error("ERR GEOSEARCHSTORE" + withOptions)
	case !q.fixed && !q.fromMember && !q.fromPoint:
		return engine.Error("ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for " + string(c.Args[0]))
	case !q.fixed && !q.byRadius && !q.area.Box:
		return engine.Error("ERR exactly one of BYRADIUS and BYBOX can be specified for " + string(c.Args[0]))
	case q.anyWillDo && q.count == 0:
		return engine.Error("ERR the ANY argument requires COUNT argument")
	}
	return nil
}

// details returns how many things are asked of each place, besides its name.
func (q *geoQuery) details() (n int) {
	for _, asked := range [...]bool{q.withDistance, q.withHash, q.withPoint} {
		if asked {
			n++
		}
	}
	return n
}

func (q *geoQuery) centreOn(member []byte) error {
	score, found := q.places.Score(member)
	if !found && q.places.Len() > 0 {
		return engine.Error("ERR could not decode requested zset member")
	}
	q.area.Centre, q.fromMember = geohash.Decode(score), true
	return nil
}

func (q *geoQuery) parseRadius(c *call, i int) (err error) {
	radius, ok := numeric.ParseFloat(c.Args[i])
	switch {
	case !ok:
		return engine.Error("ERR need numeric radius")
	case radius < 0:
		return engine.Error("ERR radius cannot be negative")
	}
	q.byRadius, q.area.Width, q.area.Height = true, radius, radius
	q.area.Unit, err = parseDistanceUnit(c, i+1)
	return err
}

func (q *geoQuery) parseBox(c *call, i int) (err error) {
	width, okWidth := numeric.ParseFloat(c.Args[i])
	height, okHeight := numeric.ParseFloat(c.Args[i+1])
	switch {
	case !okWidth:
		return engine.Error("ERR need numeric width")
	case !okHeight:
		return engine.Error("ERR need numeric height")
	case width < 0 || height < 0:
		return engine.Error("ERR height or width cannot be negative")
	}
	q.area.Box, q.area.Width, q.area.Height = true, width/2, height/2
	q.area.Unit, err = parseDistanceUnit(c, i+2)
	return err
}
