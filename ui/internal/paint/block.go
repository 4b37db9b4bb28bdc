package paint

import (
	"slices"

	"charm.land/lipgloss/v2"
)

// Block is lines from top to bottom.
type Block []Line

// Stack puts blocks one under the other.
func Stack(blocks ...Block) Block { return slices.Concat(blocks...) }

// Paragraphs stacks the blocks that are not empty, with a blank line between them.
func Paragraphs(blocks ...Block) Block {
	var all Block
	for _, b := range blocks {
		if len(all) > 0 && len(b) > 0 {
			all = append(all, nil)
		}
		all = append(all, b...)
	}
	return all
}

// Beside puts blocks side by side.
func Beside(blocks ...Block) Block {
	var all Block
	left := 0
	for _, b := range blocks {
		all = all.Tall(max(len(all), len(b)))
		for i, line := range b {
			all[i] = Join(all[i], Space(left-all[i].Width()), line)
		}
		left += b.Width()
	}
	return all
}

// Hang puts a label before a block's first line, and indents the others to match.
func Hang(label Line, b Block) Block { return Beside(Block{label}, b) }

// Width is that of the longest line.
func (b Block) Width() int {
	width := 0
	for _, line := range b {
		width = max(width, line.Width())
	}
	return width
}

// Tall cuts or pads the block to exactly height lines.
func (b Block) Tall(height int) Block {
	tall := make(Block, max(height, 0))
	copy(tall, b)
	return tall
}

// Clip shortens the block to at most height lines, marking the cut.
func (b Block) Clip(width, height int) Block {
	if len(b) <= height {
		return b
	}
	b = b.Tall(height)
	if height > 0 {
		b[height-1] = Join(b[height-1], Muted.Text(" …")).Clip(width)
	}
	return b
}

// Centred places the block, as a whole, in the middle of an area.
func (b Block) Centred(width, height int) Block {
	return Stack(make(Block, max(height-len(b), 0)*2/5), Hang(Space((width-b.Width())/2), b))
}

// Over draws the block on a faded copy of the background, a little above its middle.
func (b Block) Over(background Block, width int) Block {
	left, top := max(width-b.Width(), 0)/2, max(len(background)-len(b), 0)*2/5
	right, all := left+b.Width(), make(Block, len(background))
	for y, line := range background {
		all[y] = line.In(Faint)
		if y >= top && y-top < len(b) {
			before, after := all[y].Slice(0, left-1).Left(left), all[y].Slice(right+1, width)
			all[y] = Join(before, b[y-top].Left(right-left), Space(1), after)
		}
	}
	return all
}

// Box is a border with text in its four corners.
type Box struct {
	Title, Note    Line // top left and right
	Foot, FootNote Line // bottom left and right
	Border         Style
	Flush          bool // no margin between the border and the body
}

// Inset is how much narrower than its box a body is, unless it is flush.
const Inset = 4

// Rule is a divider across a box, with an optional title.
func Rule(title Line) Line { return Join(Line{{rule: true}}, title) }

var edges = lipgloss.RoundedBorder()

// Draw frames the body in exactly width by height cells.
func (b Box) Draw(body Block, width, height int) Block {
	if b.Border == Plain {
		b.Border = Faint
	}
	left, right := b.Border.Text(edges.Left+" "), b.Border.Text(" "+edges.Right)
	if b.Flush {
		left, right = b.Border.Text(edges.Left), b.Border.Text(edges.Right)
	}
	block := Block{b.edge(edges.TopLeft, b.Title, b.Note, edges.TopRight, width)}
	for _, line := range body.Tall(height - 2) {
		if len(line) > 0 && line[0].rule {
			block = append(block, b.edge(edges.MiddleLeft, line[1:], nil, edges.MiddleRight, width))
		} else {
			block = append(block, Join(left, line.Left(width-2*left.Width()), right))
		}
	}
	return append(block, b.edge(edges.BottomLeft, b.Foot, b.FootNote, edges.BottomRight, width)).Tall(height)
}

// Around frames the body in just the height that it needs.
func (b Box) Around(body Block, width int) Block { return b.Draw(body, width, len(body)+2) }

// edge draws a horizontal border. Where the two texts do not fit, the note gives way.
func (b Box) edge(start string, title, note Line, end string, width int) Line {
	const leastNote = 6
	padded := func(l Line, room int) Line {
		if len(l) == 0 {
			return nil
		}
		return Join(Space(1), l.Clip(room-2), Space(1))
	}
	room := width - 4
	title = padded(title, room)
	room -= title.Width()
	if room < leastNote {
		note = nil
	}
	note = padded(note, room)
	stretch := b.Border.Repeat(edges.Top, room-note.Width())
	return Join(b.Border.Text(start+edges.Top), title, stretch, note, b.Border.Text(edges.Top+end))
}
