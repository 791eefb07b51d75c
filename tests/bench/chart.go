//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
		ink    = color.NRGBA{R: 0x7a, G: 0x82, B: 0x8c, A: 0xff}
		faint  = color.NRGBA{R: 0x7a, G: 0x82, B: 0x8c, A: 0x38}
		blue   = color.NRGBA{R: 0x2f, G: 0x81, B: 0xf7, A: 0xbb}
		orange = color.NRGBA{R: 0xe0, G: 0x7b, B: 0x1a, A: 0xcc}
		red    = color.NRGBA{R: 0xe5, G: 0x34, B: 0x4e, A: 0xff}
	)
	all := groups(figures)
	slices.SortStableFunc(all, func(a, b group) int { return cmp.Compare(a.mean(), b.mean()) })

	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Text = "Redpoll against the better of Redis and Valkey\nA dot is a row; a stroke is its group's geometric mean"
	p.Title.Padding = 8
	p.X.Label.Text = "Times as good (either end holds all beyond it)"
	p.X.Label.Padding = 6
	for _, style := range []*text.Style{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Color, style.Font.Variant, style.Font.Size = ink, "Sans", 10
	}
	p.Title.TextStyle.Font.Size = 12
	p.X.Color, p.X.Tick.Color, p.Y.Color, p.Y.Tick.Color = ink, ink, faint, faint

	var ahead, behind, means plotter.XYs
	var names, ratios plot.ConstantTicks
	at := func(ratio float64, line int) plotter.XY {
		return plotter.XY{X: min(max(ratio, lowestRatio), highestRatio), Y: float64(line)}
	}
	for line, g := range all {
		names = append(names, plot.Tick{Value: float64(line), Label: fmt.Sprintf("%s %.2f× ", g.name, g.mean())})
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
		points plotter.XYs
		glyph  draw.GlyphStyle
	}{
		{ahead, draw.GlyphStyle{Color: blue, Radius: 2.5, Shape: draw.CircleGlyph{}}},
		{behind, draw.GlyphStyle{Color: orange, Radius: 2.5, Shape: draw.CircleGlyph{}}},
		{means, draw.GlyphStyle{Color: red, Radius: 5, Shape: barGlyph{}}},
	} {
		p.Add(&plotter.Scatter{XYs: series.points, GlyphStyle: series.glyph})
	}
	p.X.Scale, p.X.Tick.Marker, p.X.Min, p.X.Max = plot.LogScale{}, ratios, lowestRatio, highestRatio
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = names, bottom, top
	return save(p, 680, vg.Length(100+14*len(all)), path)
}

func save(p *plot.Plot, width, height vg.Length, path string) error {
	canvas, err := draw.NewFormattedCanvas(width, height, strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	const margin = 8
	p.Draw(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
	var picture bytes.Buffer
	if _, err := canvas.WriteTo(&picture); err != nil {
		return err
	}
	// Few readers of an SVG have the font that it was laid out with. These have its widths.
	const font = "font-family:Liberation Sans"
	return os.WriteFile(path, bytes.ReplaceAll(picture.Bytes(), []byte(font), []byte(font+",Arial,Helvetica,sans-serif")), 0o644)
}

// A barGlyph is an upright stroke, which hides none of the dots beside it.
type barGlyph struct{}

func (barGlyph) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	c.StrokeLine2(draw.LineStyle{Color: style.Color, Width: 2}, at.X, at.Y-style.Radius, at.X, at.Y+style.Radius)
}
