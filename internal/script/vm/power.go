package vm

import "math"

// power rounds a whole power once, as C does, by squaring in twice the precision.
// Go's rounds at each step.
func power(x, y float64) float64 {
	rough := math.Pow(x, y)
	if size := math.Abs(rough); math.Abs(y) == 0.5 || !(math.Abs(y) <= 1<<30) || !(size > 1e-290 && size < 1e290) {
		return signNaN(rough, x, y)
	}
	if whole, part := math.Modf(y); part != 0 {
		// Keeping the binary exponent out of the logarithm keeps its error small.
		fraction, exponent := math.Frexp(x)
		shift := math.Round(float64(exponent) * part)
		rest := math.Exp2(math.FMA(float64(exponent), part, -shift)) * math.Pow(fraction, part)
		return power(x, whole) * math.Ldexp(rest, int(shift))
	}
	product, square := wide{1, 0}, wide{x, 0}
	for n := int(math.Abs(y)); n > 0; n >>= 1 {
		if n&1 == 1 {
			product = product.times(square)
		}
		square = square.times(square)
	}
	if y > 0 {
		return product.high
	}
	inverse := 1 / product.high
	return inverse + inverse*(math.FMA(-inverse, product.high, 1)-inverse*product.low)
}

// wide is a number held as the sum of two.
type wide struct{ high, low float64 }

func (a wide) times(b wide) wide {
	high := float64(a.high * b.high)
	low := math.FMA(a.high, b.high, -high) + a.high*b.low + a.low*b.high
	sum := high + low
	return wide{sum, low - (sum - high)}
}
