package geohash

import "math"

// STOREDIST shows every digit of a distance. Package math is often a unit out in
// the last place, and not alike on all processors. These functions round correctly
// in all but rare cases, as do those of the C library that Redis uses.

// A wide is a number with twice the usual precision, as a sum.
type wide struct{ high, low float64 }

func exactSum(a, b float64) wide {
	sum := a + b
	part := sum - a
	return wide{sum, (a - (sum - part)) + (b - part)}
}

func exactProduct(a, b float64) wide {
	product := float64(a * b)
	return wide{product, math.FMA(a, b, -product)}
}

func (w wide) plus(other wide) wide {
	sum := exactSum(w.high, other.high)
	return exactSum(sum.high, sum.low+w.low+other.low)
}

// scaled returns w * times / over.
func (w wide) scaled(times, over float64) wide {
	product := exactProduct(w.high, times)
	quotient := float64(product.high / over)
	rest := math.FMA(-quotient, over, product.high) + product.low + float64(w.low*times)
	return exactSum(quotient, rest/over)
}

// knotsPerRadian spaces the angles whose sines and cosines are known in advance.
const knotsPerRadian = 64

type knot struct{ sin, cos wide }

// knots reach a little past pi. They are summed from the Taylor series.
var knots = func() (table [203]knot) {
	for i := range table {
		angle, k, term := float64(float64(i)/knotsPerRadian), &table[i], wide{high: 1}
		for n := 1.0; n < 50; n += 2 {
			k.cos, term = k.cos.plus(term), term.scaled(angle, n)
			k.sin, term = k.sin.plus(term), term.scaled(-angle, n+1)
		}
	}
	return table
}()

// nearestKnot splits an angle from 0 to pi into a knot and the rest.
func nearestKnot(angle float64) (k *knot, rest float64) {
	i := int(float64(angle*knotsPerRadian) + 0.5)
	return &knots[i], angle - float64(float64(i)/knotsPerRadian)
}

// sinExcess returns sin(x) - x, for x within half a knot of zero.
func sinExcess(x float64) float64 {
	square := x * x
	return float64(x * square * (float64(square*(1.0/120-float64(square*(1.0/5040)))) - 1.0/6))
}

// turn returns a*cos(x) + b*sin(x), for x within half a knot of zero.
func turn(a, b wide, x float64) wide {
	square := x * x
	cosExcess := square * (float64(square*(1.0/24-float64(square*(1.0/720)))) - 0.5)
	product := exactProduct(b.high, x)
	sum := exactSum(a.high, product.high)
	sum.low += product.low + a.low + float64(b.low*x) + float64(b.high*sinExcess(x)) + float64(a.high*cosExcess)
	return sum
}

func wideSin(angle float64) wide {
	k, rest := nearestKnot(angle)
	return turn(k.sin, k.cos, rest)
}

// absSin returns the size of the sine of an angle from -pi to pi.
func absSin(angle float64) float64 {
	const small, piLow = 0.5 / knotsPerRadian, 1.2246467991473532e-16 // what a float64 lacks of pi
	switch angle = math.Abs(angle); {
	case angle < small:
		return angle + sinExcess(angle)
	case angle > math.Pi-small:
		rest := math.Pi - angle
		return rest + (sinExcess(rest) + float64(piLow*(1-float64(rest*rest/2))))
	}
	w := wideSin(angle)
	return w.high + w.low
}

// cos takes an angle from -pi to pi.
func cos(angle float64) float64 {
	k, rest := nearestKnot(math.Abs(angle))
	w := turn(k.cos, k.sin, -rest)
	return w.high + w.low
}

// asin takes a sine that is not negative.
func asin(x float64) float64 {
	switch {
	case x >= 1:
		return math.Pi / 2
	case x > 1.0/8:
		// One step of Newton's method corrects the last digits, wherever it starts from.
		angle := math.Asin(x)
		sin := wideSin(angle)
		return angle + (x-sin.high-sin.low)/math.Sqrt((1-x)*(1+x))
	}
	// The Taylor series, in pairs of terms that do not wait for each other.
	x2 := x * x
	x4 := x2 * x2
	pair := func(a, b float64) float64 { return a + float64(b*x2) }
	rest := pair(5.0/112, 35.0/1152)
	if x > 1.0/256 {
		far := pair(143.0/10240, 6435.0/557056) + float64(x4*pair(12155.0/1245184, 46189.0/5505024))
		rest += float64(x4*pair(63.0/2816, 231.0/13312)) + float64(x4*x4*far)
	}
	sum := x2 * (pair(1.0/6, 3.0/40) + float64(x4*rest))
	return x + float64(x*sum)
}
