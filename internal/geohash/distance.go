package geohash

import "math"

const (
	earthMetres      = 6372797.560856 // its radius
	radiansPerDegree = math.Pi / 180
)

// A position is a point made ready for measuring.
type position struct{ longitude, latitude, cosLatitude float64 }

func radians(degrees float64) float64 { return float64(degrees * radiansPerDegree) }

func (p Point) position() position {
	latitude := radians(p.Latitude)
	return position{radians(p.Longitude), latitude, cos(latitude)}
}

// Distance returns the metres between two points, along a great circle.
func Distance(from, to Point) float64 { return from.position().distance(to.position()) }

func (p position) meridianDistance(to position) float64 {
	return earthMetres * math.Abs(to.latitude-p.latitude)
}

// distance is the haversine formula. The order of its products decides the last digit.
func (p position) distance(to position) float64 {
	if to.longitude == p.longitude {
		return p.meridianDistance(to)
	}
	across, along := absSin((to.longitude-p.longitude)/2), absSin((to.latitude-p.latitude)/2)
	haversine := float64(along*along) + float64(p.cosLatitude*to.cosLatitude*across*across)
	return 2 * earthMetres * asin(math.Sqrt(haversine))
}
