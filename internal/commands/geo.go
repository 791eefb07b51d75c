package commands

import (
	"math"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
	"github.com/redpoll/redpoll/internal/geohash"
	"github.com/redpoll/redpoll/internal/numeric"
)

const (
	pointSyntax     = "longitude:double latitude:double"
	unitSyntax      = "<M | KM | FT | MI>"
	radiusSyntax    = "radius:double " + unitSyntax
	geoWithSyntax   = " [WITHCOORD] [WITHDIST] [WITHHASH]"
	geoOrderSyntax  = " [ASC | DESC] [COUNT count:int [ANY]]"
	geoRadiusSyntax = " " + radiusSyntax + geoWithSyntax + geoOrderSyntax
	geoStoreSyntax  = " [STORE key:key | STOREDIST key:key]"
	geoSearchSyntax = " <FROMMEMBER member | FROMLONLAT " + pointSyntax + "> <BYRADIUS " + radiusSyntax +
		" | BYBOX width:double height:double " + unitSyntax + ">" + geoOrderSyntax
)

var geoCommands = []command{
	{Name: "geoadd", Arity: -5, Flags: grows | brief, Keys: key(update), Member: -1, Run: geoadd,
		Since: "3.2.0", Syntax: "key:key [NX | XX] [CH] <" + pointSyntax + " member> ...", Summary: "Adds places to a sorted set, or moves them."},
	{Name: "geodist", Arity: -4, Flags: reads | brief, Keys: key(access), Member: 2, SecondMember: 3, Run: geodist,
		Since: "3.2.0", Syntax: "key:key member1 member2 [M | KM | FT | MI]", Summary: "Measures the distance between two places."},
	{Name: "geohash", Arity: -2, Flags: reads | brief, Keys: key(access), Member: 2, Run: describePlaces(false),
		Since: "3.2.0", Syntax: "key:key [member ...]", Summary: "Gives the standard geohashes of places."},
	{Name: "geopos", Arity: -2, Flags: reads | brief, Keys: key(access), Member: 2, Run: describePlaces(true),
		Since: "3.2.0", Syntax: "key:key [member ...]", Summary: "Gives the longitudes and latitudes of places."},
	{Name: "geosearch", Arity: -7, Flags: reads, Keys: key(access), Run: geosearch(geoForm{source: 1, options: 2}),
		Since: "6.2.0", Syntax: "key:key" + geoSearchSyntax + geoWithSyntax, Summary: "Finds the places in a circle or a box."},
	{Name: "geosearchstore", Arity: -8, Flags: grows, Keys: twoKeys(overwrite, access), Run: geosearch(geoForm{source: 2, options: 3}),
		Since: "6.2.0", Syntax: "destination:key source:key" + geoSearchSyntax + " [STOREDIST]", Summary: "Stores the places in a circle or a box."},
	{Name: "georadius", Arity: -6, Flags: grows, Keys: georadiusSpecs(aroundPoint), FindKeys: aroundPoint.keys, Run: geosearch(aroundPoint),
		ReplacedBy: "GEOSEARCH or GEOSEARCHSTORE with BYRADIUS",
		Since:      "3.2.0", Syntax: "key:key " + pointSyntax + geoRadiusSyntax + geoStoreSyntax, Summary: "Finds or stores the places around a point."},
	{Name: "georadius_ro", Arity: -6, Flags: reads, Keys: key(access), Run: geosearch(aroundPoint), ReplacedBy: "GEOSEARCH with BYRADIUS",
		Since: "3.2.10", Syntax: "key:key " + pointSyntax + geoRadiusSyntax, Summary: "Finds the places around a point."},
	{Name: "georadiusbymember", Arity: -5, Flags: grows, Keys: georadiusSpecs(aroundMember), FindKeys: aroundMember.keys, Run: geosearch(aroundMember),
		ReplacedBy: "GEOSEARCH or GEOSEARCHSTORE with FROMMEMBER and BYRADIUS",
		Since:      "3.2.0", Syntax: "key:key member" + geoRadiusSyntax + geoStoreSyntax, Summary: "Finds or stores the places around a member."},
	{Name: "georadiusbymember_ro", Arity: -5, Flags: reads, Keys: key(access), Run: geosearch(aroundMember),
		ReplacedBy: "GEOSEARCH with FROMMEMBER and BYRADIUS",
		Since:      "3.2.10", Syntax: "key:key member" + geoRadiusSyntax, Summary: "Finds the places around a member."},
}

// parsePoint reads a longitude at a position, and the latitude after it.
func parsePoint(c *call, i int) (geohash.Point, error) {
	longitude, okLongitude := numeric.ParseFloat(c.Args[i])
	latitude, okLatitude := numeric.ParseFloat(c.Args[i+1])
	p := geohash.Point{Longitude: longitude, Latitude: latitude}
	switch {
	case !okLongitude || !okLatitude:
		return p, errNotFloat
	case !p.Valid():
		return p, engine.Error("ERR invalid longitude,latitude pair " + sixDecimals(longitude) + "," + sixDecimals(latitude))
	}
	return p, nil
}

// sixDecimals is C's "%f", which spells infinity in lower case.
func sixDecimals(x float64) string {
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'f', 6, 64), "+"))
}

// parseDistanceUnit returns the metres in the unit at a position.
func parseDistanceUnit(c *call, i int) (float64, error) {
	unit, err := choice(c, i, "m", "km", "ft", "mi")
	if err != nil {
		return 0, engine.Error("ERR unsupported unit provided. please use M, KM, FT, MI")
	}
	return [...]float64{1, 1000, 0.3048, 1609.34}[unit], nil
}

// replyDistance writes four decimals, as a string in either protocol.
func replyDistance(c *call, distance float64) {
	const scale = 10000
	var buffer [24]byte
	n := int64(math.RoundToEven(distance * scale))
	text := numeric.AppendInt(buffer[:0], n/scale)
	high, low := byte(uint64(n)%scale/100), byte(uint64(n)%100)
	text = append(text, '.', '0'+high/10, '0'+high%10, '0'+low/10, '0'+low%10)
	c.Reply.Bulk(text)
}

func replyPoint(c *call, p geohash.Point) {
	c.Reply.Array(2)
	c.Reply.Double(p.Longitude)
	c.Reply.Double(p.Latitude)
}

func geoadd(c *call) error {
	var flags zaddFlags
	first := 2
	for ; first < len(c.Args); first++ {
		flag, err := choice(c, first, "nx", "xx", "ch")
		if err != nil {
			break
		}
		flags |= [...]zaddFlags{zaddNX, zaddXX, zaddCH}[flag]
	}
	if rest := len(c.Args) - first; rest == 0 || rest%3 != 0 || flags&zaddNX != 0 && flags&zaddXX != 0 {
		return errSyntax
	}
	var buffer [8]float64
	scores := buffer[:0]
	for i := first; i < len(c.Args); i += 3 {
		p, err := parsePoint(c, i)
		if err != nil {
			return err
		}
		scores = append(scores, float64(p.Hash()))
	}
	changed, err := addScored(c, flags, scores, c.Args[first+2:], 3)
	if changed && c.Logging() {
		var buffer [8][]byte
		args := append(buffer[:0], c.Args[1:first]...)
		for i, score := range scores {
			args = append(args, c.Digits(int64(score)), c.Args[first+3*i+2])
		}
		c.LogAs("ZADD", args...)
	}
	return err
}

func geodist(c *call) (err error) {
	unit := 1.0
	if len(c.Args) > 5 {
		return errSyntax
	}
	if len(c.Args) == 5 {
		if unit, err = parseDistanceUnit(c, 4); err != nil {
			return err
		}
	}
	z, err := c.Read(1).SortedSet()
	if err != nil {
		return err
	}
	from, foundFrom := z.Score(c.Args[2])
	if to, foundTo := z.Score(c.Args[3]); foundFrom && foundTo {
		replyDistance(c, geohash.Distance(geohash.Decode(from), geohash.Decode(to))/unit)
	} else {
		c.Reply.Null()
	}
	return nil
}

func describePlaces(asPoints bool) handler {
	return func(c *call) error {
		z, err := c.Read(1).SortedSet()
		if err != nil {
			return err
		}
		c.Reply.Array(len(c.Args) - 2)
		for _, member := range c.Args[2:] {
			switch score, found := z.Score(member); {
			case !asPoints:
				text := geohash.Decode(score).Text()
				c.Reply.BulkOrNull(text[:], found)
			case found:
				replyPoint(c, geohash.Decode(score))
			default:
				c.Reply.NullArray()
			}
		}
		return nil
	}
}
