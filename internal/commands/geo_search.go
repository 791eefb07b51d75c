package commands

import (
	"github.com/redpoll/redpoll/datatypes"
	"github.com/redpoll/redpoll/internal/geohash"
)

// fewPlaces is how many results are kept on the stack.
const fewPlaces = 128

func geosearch(form geoForm) handler {
	return func(c *call) (err error) {
		q := geoQuery{geoForm: form}
		if q.places, err = c.Read(form.source).SortedSet(); err != nil {
			return err
		}
		if err := q.parse(c); err != nil {
			return err
		}
		var placeBuffer [fewPlaces]datatypes.Scored
		var hitBuffer [fewPlaces]geohash.Hit
		found, hits := q.find(placeBuffer[:0], hitBuffer[:0])
		if hits = q.order(hits); q.destination != 0 {
			q.store(c, found, hits)
		} else {
			q.reply(c, found, hits)
		}
		return nil
	}
}

// find appends the places in the area, and a hit for each.
func (q *geoQuery) find(found []datatypes.Scored, hits []geohash.Hit) ([]datatypes.Scored, []geohash.Hit) {
	if q.places.Len() == 0 {
		return found, hits
	}
	var search geohash.Search
	search.Plan(&q.area)
	starts, enough := q.locate(search.Windows()), false
	for i, window := range search.Windows() {
		q.places.From(starts[i], func(e datatypes.Scored) bool {
			if window.Past(e.Score) {
				return false
			}
			if !window.Holds(e.Score) {
				return true
			}
			if metres, inside := search.Measure(e.Score); inside {
				hits = append(hits, geohash.Hit{Metres: metres, Index: len(found)})
				found = append(found, e)
				enough = q.anyWillDo && len(found) == q.count
			}
			return !enough
		})
		if enough {
			break
		}
	}
	return found, hits
}

// locate finds where each window starts. It takes them from the lowest up, since neighbours often share a leaf.
func (q *geoQuery) locate(windows []geohash.Window) (starts [geohash.MaxWindows]datatypes.Cursor) {
	var ascending [geohash.MaxWindows]int
	for i, window := range windows {
		at := i
		for ; at > 0 && windows[ascending[at-1]].Low() > window.Low(); at-- {
			ascending[at] = ascending[at-1]
		}
		ascending[at] = i
	}
	var cursor datatypes.Cursor
	for _, i := range ascending[:len(windows)] {
		cursor = q.places.Advance(cursor, windows[i].Low())
		starts[i] = cursor
	}
	return starts
}

// order returns the hits that are wanted, in the order wanted.
func (q *geoQuery) order(hits []geohash.Hit) []geohash.Hit {
	count := len(hits)
	if q.count > 0 {
		count = min(count, q.count)
	}
	if q.sorted || q.count > 0 && !q.anyWillDo {
		geohash.Sort(hits, count, q.descending)
	}
	return hits[:count]
}

func (q *geoQuery) reply(c *call, found []datatypes.Scored, hits []geohash.Hit) {
	details := q.details()
	c.Reply.Array(len(hits))
	for _, hit := range hits {
		place := &found[hit.Index]
		if details > 0 {
			c.Reply.Array(1 + details)
		}
		c.Reply.Bulk(place.Member)
		if q.withDistance {
			replyDistance(c, hit.Metres/q.area.Unit)
		}
		if q.withHash {
			c.Reply.Int(int64(place.Score))
		}
		if q.withPoint {
			replyPoint(c, geohash.Decode(place.Score))
		}
	}
}

func (q *geoQuery) store(c *call, found []datatypes.Scored, hits []geohash.Hit) {
	result := make([]datatypes.Scored, len(hits))
	for i, hit := range hits {
		if result[i] = found[hit.Index]; q.storeDistances {
			result[i].Score = hit.Metres / q.area.Unit
		}
	}
	stored, changes := zsetEvent("geosearchstore"), c.Engine.Position()
	if q.fixed {
		stored = zsetEvent("georadiusstore")
	}
	sortScored(result)
	storeSorted(c, q.destination, result, stored)
	// Another server might differ in a distance's last digit, or in which of equals it keeps.
	if c.Engine.Position() != changes && (q.storeDistances || len(hits) < len(found)) {
		logSortedSet(c, c.Peek(q.destination))
	}
}
