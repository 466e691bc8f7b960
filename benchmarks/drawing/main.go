// Command drawing compares Bromo with HotSpot in the steady state of rendering a PDF page, drawing two charts and making
// a JPEG thumbnail. It needs Debian's libpdfbox2-java, libjfreechart-java, libthumbnailator-java and fonts-dejavu-core.
//
//	make build && go -C benchmarks run ./drawing
package main

import (
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed Drawing.java
var source []byte

func main() {
	bromo := flag.String("vm", "../bin/bromo", "the bromo command")
	seconds := flag.Int("seconds", 30, "how long each VM does each piece of work")
	pdf := flag.String("pdf", "../examples/previews/sample.pdf", "the document whose first page is rendered")
	flag.Parse()
	var jars []string
	for _, name := range []string{"pdfbox2", "fontbox2", "commons-logging", "jfreechart", "jcommon", "thumbnailator"} {
		jars = append(jars, "/usr/share/java/"+name+".jar")
	}
	err := program.WithLibraries("Drawing", source, jars, func(p program.Program) error {
		fmt.Println("| Work | Bromo, ms | HotSpot, ms | Ratio | Ratio of processor time |\n|---|---|---|---|---|")
		for _, work := range []string{"page", "chart", "thumbnail"} {
			var clock, processor [2]float64
			for i, vm := range []string{*bromo, p.HotSpot} {
				lines, err := p.Run([]string{vm, "-Djava.awt.headless=true", "-Duser.home=" + os.TempDir()}, work, strconv.Itoa(*seconds), *pdf)
				if err == nil {
					_, err = fmt.Sscan(strings.Join(lines, " "), &clock[i], &processor[i])
				}
				if err != nil {
					return err
				}
			}
			fmt.Printf("| %s | %.1f | %.1f | %.2f | %.2f |\n", work, clock[0], clock[1], clock[0]/clock[1], processor[0]/processor[1])
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
}
