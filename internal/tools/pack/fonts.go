package pack

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bromovm/bromo/internal/format/fontconfig"
	"github.com/bromovm/bromo/internal/startup/bundle"
)

// gatherFonts puts fonts in the JDK's own folder for them, which is searched before the machine's.
func (p *Pack) gatherFonts(places []string) error {
	taken := map[string]string{}
	for _, place := range places {
		files, err := fontsIn(place)
		if err != nil {
			return err
		}
		for _, file := range files {
			name := "jdk/lib/fonts/" + filepath.Base(file)
			if other := taken[name]; other != "" {
				return fmt.Errorf("the fonts %s and %s have one name", other, file)
			}
			data, err := os.ReadFile(file)
			if err != nil {
				return err
			}
			taken[name], p.entries = file, append(p.entries, bundle.Entry{Name: name, Data: data})
		}
	}
	return nil
}

func fontsIn(place string) (files []string, err error) {
	if info, err := os.Stat(place); err == nil && info.IsDir() {
		place += string(filepath.Separator) // which follows a link
	}
	err = filepath.WalkDir(place, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && fontconfig.IsFont(file) {
			files = append(files, file)
		}
		return err
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s is no TrueType, OpenType or Type 1 font, and holds none", place)
	}
	return files, err
}
