// Command chart draws docs/performance.svg from the table of programs in docs/performance.md.
//
//	go -C benchmarks run ./chart
package main

import (
	"fmt"
	"html"
	"log"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
)

func main() {
	page, err := os.ReadFile("../docs/performance.md")
	if err == nil {
		err = os.WriteFile("../docs/performance.svg", []byte(draw(string(page))), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// row matches a case and its time. A bold one is the mean of those that follow it.
var row = regexp.MustCompile(`(?m)^\| (\*\*)?([^|*]+)\** \| \**([0-9.]+)\** \|`)

// The bars start at HotSpot's time, on a logarithmic scale.
const (
	width, rowHeight, top = 640, 15, 48
	parity, perDoubling   = 430, 110
)

func draw(page string) string {
	_, section, _ := strings.Cut(page, "\n## Programs\n")
	section, _, _ = strings.Cut(section, "\n#")
	var bars strings.Builder
	y := top
	for _, match := range row.FindAllStringSubmatch(section, -1) {
		ratio, _ := strconv.ParseFloat(match[3], 64) // the pattern admits little else
		weight := "normal"
		if match[1] != "" {
			weight, y = "bold", y+rowHeight/2
		}
		end := parity + perDoubling*math.Log2(ratio)
		colour, anchor, label := "#2a7ab0", "end", end-4
		if ratio > 1 {
			colour, anchor, label = "#d1692b", "start", end+4
		}
		fmt.Fprintf(&bars, `<g font-weight="%s"><text x="8" y="%d">%s</text><rect x="%.0f" y="%d" width="%.0f" height="11" fill="%s"/>`+
			`<text x="%.0f" y="%[2]d" text-anchor="%[9]s">%.2f</text></g>`+"\n",
			weight, y+10, html.EscapeString(match[2]), min(end, parity), y, math.Abs(end-parity), colour, label, anchor, ratio)
		y += rowHeight
	}
	var grid strings.Builder
	for _, ratio := range []float64{0.25, 0.5, 1, 2} {
		fmt.Fprintf(&grid, `<path d="M%.0f %dV%d" stroke="#ccc"/><text x="%.0[1]f" y="%[4]d" text-anchor="middle">%g</text>`+"\n",
			parity+perDoubling*math.Log2(ratio), top-2, y+2, top-6, ratio)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="8" y="20" font-size="14">Bromo's time ÷ HotSpot's: to the left, Bromo is faster</text>
%s%s</svg>
`, width, y+8, &grid, &bars)
}
