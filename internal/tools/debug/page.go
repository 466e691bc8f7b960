package debug

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/bromovm/bromo/internal/diag/asm"
	"github.com/bromovm/bromo/internal/diag/stack"
)

// WriteText draws the whole stack at the stop, and the innermost frame after each step.
func WriteText(w io.Writer, steps []Step) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n%s", steps[0].Title, stack.Text(steps[0].Drawing.Rows))
	for i, step := range steps[1:] {
		fmt.Fprintf(&text, "\nStep %d: %s\n%s", i+1, step.Title, stack.Text(step.Drawing.Innermost))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

//go:embed page.html
var page string

// pageData is what the page's script shows. Steps share most of their rows and methods, and name them by index.
type pageData struct {
	Legend    string
	Steps     []pageStep
	Rows      []stack.Row
	Methods   []*Method
	Templates map[string][]asm.Listing
}

type pageStep struct {
	Title       string
	Method, BCI int
	Rows        []int
	Templates   []string
}

func index[T comparable](indexes map[T]int, list *[]T, value T) int {
	i, known := indexes[value]
	if !known {
		i, indexes[value], *list = len(*list), len(*list), append(*list, value)
	}
	return i
}

// WritePage writes a page that needs no other file. The VM must not have been closed.
//
// The program's names and strings reach it only as JSON, in which "<" is escaped, and its script puts them only in
// text nodes.
func (s *Session) WritePage(w io.Writer, steps []Step) error {
	data := pageData{Legend: asm.Legend(true), Templates: map[string][]asm.Listing{}}
	rows, methods := map[stack.Row]int{}, map[*Method]int{}
	for _, step := range steps {
		p := pageStep{Title: step.Title, Method: index(methods, &data.Methods, step.Method), BCI: step.BCI, Templates: step.Templates}
		for _, row := range step.Drawing.Rows {
			p.Rows = append(p.Rows, index(rows, &data.Rows, row))
		}
		for _, name := range step.Templates {
			if data.Templates[name] == nil {
				data.Templates[name] = s.artist.Code.Named(name)
			}
		}
		data.Steps = append(data.Steps, p)
	}
	encoded, err := json.Marshal(data)
	if err == nil {
		_, err = io.WriteString(w, strings.Replace(page, "{{steps}}", string(encoded), 1))
	}
	return err
}
