package hyperloglog

import "math"

// A histogram says how many registers have each value.
type histogram [registerMask + 1]int

// Count estimates the distinct elements of a string, whatever its cache says. It
// reports false if the string is corrupt.
func Count(value []byte) (count int64, ok bool) {
	if Dense(value) {
		return registersOf(value).Count(), true
	}
	var h histogram
	total := 0
	for run := range Runs(value) {
		h[run.Rank] += run.Length
		if total += run.Length; total > RegisterCount {
			break
		}
	}
	if total != RegisterCount {
		return 0, false
	}
	return h.estimate(), true
}

// Count estimates the distinct elements of all that was merged.
func (r *Registers) Count() int64 {
	h := r.histogram()
	return h.estimate()
}

// estimate is from Otmar Ertl, "New cardinality estimation algorithms for
// HyperLogLog sketches" (2017). Conversions keep products from being fused with sums.
func (h *histogram) estimate() int64 {
	const m, alpha = RegisterCount, 1 / (2 * math.Ln2)
	z := float64(m * tau(float64(float64(m-h[rankBits+1])/m)))
	for rank := rankBits; rank >= 1; rank-- {
		z = float64((z + float64(h[rank])) / 2)
	}
	z += float64(m * sigma(float64(h[0])/m))
	count := math.Round(alpha * m * m / z)
	if count >= 1<<63 {
		return math.MinInt64 // Only forged registers come to this, and so Redis answers.
	}
	return int64(count)
}

// sigma corrects for the share x of registers that are still zero.
func sigma(x float64) float64 {
	if x == 1 {
		return math.Inf(1)
	}
	sum := x
	for weight, before := 1.0, -1.0; sum != before; weight += weight {
		x, before = float64(x*x), sum
		sum += float64(x * weight)
	}
	return sum
}

// tau corrects for registers that are full, where x is the share that is not.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	sum := 1 - x
	for weight, before := 0.5, -1.0; sum != before; weight = float64(weight / 2) {
		x, before = math.Sqrt(x), sum
		sum -= float64((1 - x) * (1 - x) * weight)
	}
	return sum / 3
}
