package main

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"image/color"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"
)

// look is a terminal's own colours.
type look struct{ foreground, background color.Color }

var (
	darkLook  = look{color.RGBA{0xdd, 0xe1, 0xec, 0xff}, color.RGBA{0x16, 0x18, 0x20, 0xff}}
	lightLook = look{color.RGBA{0x1f, 0x23, 0x2b, 0xff}, color.RGBA{0xfd, 0xfd, 0xfb, 0xff}}
)

// The sizes, in pixels. A cell is as wide as the common monospaced fonts' letters at this size.
const (
	fontSize, cellWidth, cellHeight = 15, 9, 20
	baseline, margin                = 15, 16
)

// strokes draws the box characters as lines from a cell's centre, since a font's own leave gaps between rows.
var strokes = map[string]string{
	"─": "m-4.5 0h9", "│": "m0-10v20", "├": "h4.5m-4.5-10v20", "┤": "h-4.5m4.5-10v20", "┊": "m0-7v4m0 6v4",
	"╭": "m4.5 0q-4.5 0-4.5 4.5v5.5", "╮": "m-4.5 0q4.5 0 4.5 4.5v5.5",
	"╰": "m4.5 0q-4.5 0-4.5-4.5v-5.5", "╯": "m-4.5 0q4.5 0 4.5-4.5v-5.5",
	"━": "m-4.5-1h9m-9 1h9m-9 1h9", "▌": "m-4-10v20m1-20v20m1-20v20m1-20v20",
}

type cell struct {
	content  string
	ink, bed string
	bold     bool
}

func draw(screen *vt.Emulator, look look) []byte {
	var beds, marks bytes.Buffer
	for y := range screen.Height() {
		row := make([]cell, screen.Width())
		for x := range row {
			row[x] = look.cell(screen.CellAt(x, y))
		}
		top := margin + y*cellHeight
		runs(row, func(a, b cell) bool { return a.bed == b.bed }, func(x int, run []cell) {
			if run[0].bed != hex(look.background) {
				fmt.Fprintf(&beds, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n",
					margin+x*cellWidth, top, len(run)*cellWidth, cellHeight, run[0].bed)
			}
		})
		runs(row, sameMark, func(x int, run []cell) { drawMark(&marks, margin+x*cellWidth, top, run) })
	}
	width, height := screen.Width()*cellWidth+2*margin, screen.Height()*cellHeight+2*margin
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" `+
		`viewBox="0 0 %[1]d %[2]d" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="%[3]d">
<rect width="%[1]d" height="%[2]d" rx="10" fill="%[4]s"/>
%[5]s%[6]s</svg>
`, width, height, fontSize, hex(look.background), beds.Bytes(), marks.Bytes())
}

func (l look) cell(c *uv.Cell) cell {
	ink, bed := hex(cmp.Or(c.Style.Fg, l.foreground)), hex(cmp.Or(c.Style.Bg, l.background))
	if c.Style.Attrs&uv.AttrReverse != 0 {
		ink, bed = bed, ink
	}
	return cell{c.Content, ink, bed, c.Style.Attrs&uv.AttrBold != 0}
}

// sameMark joins the letters of a word, and the pieces of a line. Any other sign stands alone, since its width depends
// on the font.
func sameMark(a, b cell) bool {
	letter := func(c cell) bool { return len(c.content) == 1 && c.content != " " }
	return a.ink == b.ink && a.bold == b.bold &&
		(letter(a) && letter(b) || strokes[a.content] != "" && strokes[b.content] != "")
}

func drawMark(out *bytes.Buffer, left, top int, run []cell) {
	var words, path string
	for i, c := range run {
		if stroke, isLine := strokes[c.content]; isLine {
			path += fmt.Sprintf("M%d.5 %d%s", left+i*cellWidth+cellWidth/2, top+cellHeight/2, stroke)
		}
		words += c.content
	}
	weight := ""
	if run[0].bold {
		weight = ` font-weight="bold"`
	}
	switch {
	case path != "":
		fmt.Fprintf(out, `<path d="%s" stroke="%s" stroke-width="1.2" fill="none"/>`+"\n", path, run[0].ink)
	case words != " " && words != "":
		fmt.Fprintf(out, `<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n",
			left, top+baseline, len(run)*cellWidth, run[0].ink, weight, html.EscapeString(words))
	}
}

// runs visits each stretch of neighbours that belong together.
func runs(row []cell, together func(a, b cell) bool, visit func(x int, run []cell)) {
	for start, end := 0, 1; start < len(row); end++ {
		if end == len(row) || !together(row[end-1], row[end]) {
			visit(start, row[start:end])
			start = end
		}
	}
}

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
