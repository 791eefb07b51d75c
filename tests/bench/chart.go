//go:build linux

package main

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Ratios beyond these are drawn at the edge.
const lowestRatio, highestRatio = 0.25, 16

// drawChart gives each group a line, with a dot for each row and a mark at their mean. Its
// colours are middle tones on no background, so that it reads on light and dark pages.
func drawChart(path string, figures []figure) error {
	var (
		ink    = color.NRGBA{R: 0x76, G: 0x7d, B: 0x87, A: 0xff}
		faint  = color.NRGBA{R: 0x76, G: 0x7d, B: 0x87, A: 0x38}
		blue   = color.NRGBA{R: 0x2f, G: 0x81, B: 0xf7, A: 0x99}
		orange = color.NRGBA{R: 0xe0, G: 0x7b, B: 0x1a, A: 0xcc}
		red    = color.NRGBA{R: 0xe5, G: 0x34, B: 0x4e, A: 0xff}
	)
	all := groups(figures)
	slices.SortStableFunc(all, func(a, b group) int { return cmp.Compare(a.mean(), b.mean()) })

	p := plot.New()
	p.BackgroundColor = color.Transparent
	p.Title.Text = "Redpoll against the better of Redis and Valkey"
	p.Title.Padding = 8
	p.X.Label.Text = "Times as good; ratios past either end are drawn there"
	for _, style := range []*text.Style{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label, &p.Legend.TextStyle} {
		style.Color, style.Font.Variant, style.Font.Size = ink, "Sans", 10
	}
	p.Title.TextStyle.Font.Size = 13
	p.X.Color, p.X.Tick.Color, p.Y.Color, p.Y.Tick.Color = ink, ink, color.Transparent, color.Transparent

	var ahead, behind, means plotter.XYs
	var names, ratios plot.ConstantTicks
	at := func(ratio float64, line int) plotter.XY {
		return plotter.XY{X: min(max(ratio, lowestRatio), highestRatio), Y: float64(line)}
	}
	for line, g := range all {
		names = append(names, plot.Tick{Value: float64(line), Label: fmt.Sprintf("%s  %.2f×", g.name, g.mean())})
		means = append(means, at(g.mean(), line))
		for _, f := range g.figures {
			if f.ratio() < 1 {
				behind = append(behind, at(f.ratio(), line))
			} else {
				ahead = append(ahead, at(f.ratio(), line))
			}
		}
	}
	for ratio := lowestRatio; ratio <= highestRatio; ratio *= 2 {
		ratios = append(ratios, plot.Tick{Value: ratio, Label: fmt.Sprintf("%g×", ratio)})
	}

	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = faint, faint
	bottom, top := -1.0, float64(len(all))
	p.Add(grid, &plotter.Line{XYs: plotter.XYs{{X: 1, Y: bottom}, {X: 1, Y: top}}, LineStyle: draw.LineStyle{Color: ink, Width: 1}})
	for _, series := range []struct {
		name   string
		points plotter.XYs
		glyph  draw.GlyphStyle
	}{
		{"a row ahead", ahead, draw.GlyphStyle{Color: blue, Radius: 2.5, Shape: draw.CircleGlyph{}}},
		{"a row behind", behind, draw.GlyphStyle{Color: orange, Radius: 2.5, Shape: draw.CircleGlyph{}}},
		{"geometric mean", means, draw.GlyphStyle{Color: red, Radius: 5, Shape: barGlyph{}}},
	} {
		dots := &plotter.Scatter{XYs: series.points, GlyphStyle: series.glyph}
		p.Add(dots)
		p.Legend.Add(series.name, dots)
	}
	p.Legend.Top, p.Legend.Left = true, true
	p.X.Scale, p.X.Tick.Marker, p.X.Min, p.X.Max = plot.LogScale{}, ratios, lowestRatio, highestRatio
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = names, bottom, top
	return p.Save(620, vg.Length(90+14*len(all)), path)
}

// A barGlyph is an upright stroke, which hides none of the dots beside it.
type barGlyph struct{}

func (barGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	c.StrokeLine2(draw.LineStyle{Color: style.Color, Width: 2}, at.X, at.Y-style.Radius, at.X, at.Y+style.Radius)
}
