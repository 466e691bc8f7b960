package ir

import (
	"fmt"
	"strings"
)

// String prints the blocks in order, a value to a line.
func (g *Graph) String() string {
	var text strings.Builder
	for _, b := range g.Order {
		block := &g.Blocks[b]
		fmt.Fprintf(&text, "b%d: from %v, frequency %.3g", b, block.Preds, block.Frequency)
		if block.Loop != 0 {
			fmt.Fprintf(&text, ", in loop b%d", block.Loop)
		}
		for _, v := range block.Values {
			text.WriteString("\n    " + g.Describe(v))
		}
		if len(block.Succs) > 0 {
			fmt.Fprintf(&text, " -> %v", block.Succs)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// Describe prints one value.
func (g *Graph) Describe(v ID) string {
	value := &g.Values[v]
	text := value.Op.String()
	if value.Type != None {
		text = fmt.Sprintf("v%d %s = %s", v, value.Type, text)
	}
	if op := value.Op; op == If || op == Guard || op == Test || op == Select {
		text += " " + value.Cond.String()
	}
	if value.Op == Lanewise || value.Op == ShiftLanes {
		text += " " + Op(value.Aux).String()
	}
	if value.Kind != 0 && value.Kind != VectorKind {
		text += " " + value.Kind.String()
	}
	text += g.names(g.Args(v))
	if value.Aux != 0 {
		text += fmt.Sprintf(" #%d", value.Aux)
	}
	if value.Shift != 0 || value.Offset != 0 {
		text += fmt.Sprintf(" <<%d%+d", value.Shift, value.Offset)
	}
	if value.Op == Vectors {
		text += g.VectorLoops[value.Aux].String()
	}
	for s := value.State; s != 0; s = g.States[s].Caller {
		text += fmt.Sprintf(" {@%d%s}", g.States[s].BCI, g.names(g.Slots(s)))
	}
	return text
}

func (g *Graph) names(values []ID) (text string) {
	for _, v := range values {
		switch value := &g.Values[v]; {
		case v == 0:
			text += " _"
		case value.Op == Const:
			text += fmt.Sprintf(" %d", value.Aux)
		case value.Op == Object:
			text += fmt.Sprintf(" object%d", value.Aux)
		case value.Op == Virtual:
			text += " virtual(" + g.names(g.Args(v)) + " )"
		default:
			text += fmt.Sprintf(" v%d", v)
		}
	}
	return text
}
