// Package fontconfig finds a machine's fonts, and orders them for a generic family as the library of that name does.
//
// It reads that library's configuration for its folders and its aliases. Other rules there tune rendering, or single
// languages, and are passed over.
package fontconfig

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"
)

// System is the machine as a VM sees it.
type System interface {
	Getenv(name string) string
	ReadFile(name string) ([]byte, error)
	// List returns the names in a folder, and nil for anything else.
	List(folder string) []string
}

// Config is the fonts of a machine, and its preferences among them.
type Config struct {
	Files []string // in the order of their folders

	system  System
	folders []string
	aliases []alias
	seen    map[string]bool
}

type alias struct {
	Families []string `xml:"family"`
	Prefer   []string `xml:"prefer>family"`
	Accept   []string `xml:"accept>family"`
	Default  []string `xml:"default>family"`
}

// element is any child of a file's root.
type element struct {
	XMLName xml.Name
	Prefix  string `xml:"prefix,attr"`
	Text    string `xml:",chardata"`
	alias
}

// standard is for a machine that has fonts, but not the library.
const standard = `<fontconfig>
<dir>/usr/share/fonts</dir><dir>/usr/local/share/fonts</dir><dir prefix="xdg">fonts</dir><dir>~/.fonts</dir>
<alias><family>sans-serif</family><prefer><family>Noto Sans</family><family>DejaVu Sans</family><family>Liberation Sans</family></prefer></alias>
<alias><family>serif</family><prefer><family>Noto Serif</family><family>DejaVu Serif</family><family>Liberation Serif</family></prefer></alias>
<alias><family>monospace</family><prefer><family>Noto Sans Mono</family><family>DejaVu Sans Mono</family><family>Liberation Mono</family></prefer></alias>
</fontconfig>`

// Load looks for fonts in first, and then where the configuration says. If there are none, it takes those in lastResort.
func Load(system System, first, lastResort string) *Config {
	c := &Config{system: system, folders: []string{first}, seen: map[string]bool{}}
	home := cmp.Or(system.Getenv("FONTCONFIG_PATH"), "/etc/fonts")
	file := cmp.Or(system.Getenv("FONTCONFIG_FILE"), "fonts.conf")
	if !path.IsAbs(file) {
		file = path.Join(home, file)
	}
	c.include(file, 0)
	if len(c.folders) == 1 {
		c.read([]byte(standard), home, 0)
	}
	for _, folder := range c.folders {
		c.search(folder, 0)
	}
	if !slices.ContainsFunc(c.Files, isOpenType) {
		c.search(lastResort, 0)
	}
	return c
}

// deepest ends loops of links.
const deepest = 8

func (c *Config) isNew(name string, depth int) bool {
	isNew := !c.seen[name] && depth <= deepest
	c.seen[name] = true
	return isNew
}

// include reads a file, or the numbered files of a folder.
func (c *Config) include(name string, depth int) {
	if !c.isNew(name, depth) {
		return
	}
	if text, err := c.system.ReadFile(name); err == nil {
		c.read(text, path.Dir(name), depth)
		return
	}
	for _, entry := range slices.Sorted(slices.Values(c.system.List(name))) {
		if isNumbered, _ := path.Match("[0-9]*.conf", entry); isNumbered {
			c.include(path.Join(name, entry), depth+1)
		}
	}
}

// read takes what it can of a file that is broken.
func (c *Config) read(text []byte, folder string, depth int) {
	var root struct {
		Elements []element `xml:",any"`
	}
	_ = xml.Unmarshal(text, &root)
	for _, e := range root.Elements {
		switch e.XMLName.Local {
		case "alias":
			c.aliases = append(c.aliases, e.alias)
		case "dir":
			c.folders = append(c.folders, c.resolve(e, folder, "XDG_DATA_HOME", ".local/share"))
		case "include":
			c.include(c.resolve(e, folder, "XDG_CONFIG_HOME", ".config"), depth+1)
		}
	}
}

func (c *Config) resolve(e element, folder, variable, underHome string) string {
	name, home := strings.TrimSpace(e.Text), c.system.Getenv("HOME")
	switch {
	case e.Prefix == "xdg":
		return path.Join(cmp.Or(c.system.Getenv(variable), path.Join("/", home, underHome)), name)
	case strings.HasPrefix(name, "~"):
		return path.Join("/", home, name[1:])
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(folder, name)
}

func hasExtension(file string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(file)))
}

func isOpenType(file string) bool { return hasExtension(file, ".ttf", ".otf", ".ttc", ".otc") }

// IsFont tells by a file's name whether it is a font that Java can use.
func IsFont(file string) bool { return isOpenType(file) || hasExtension(file, ".pfa", ".pfb") }

func (c *Config) search(folder string, depth int) {
	if !c.isNew(folder+"/", depth) {
		return
	}
	for _, entry := range slices.Sorted(slices.Values(c.system.List(folder))) {
		if name := path.Join(folder, entry); IsFont(name) {
			c.Files = append(c.Files, name)
		} else {
			c.search(name, depth+1)
		}
	}
}

// Folders are those that hold the files.
func (c *Config) Folders() (folders []string) {
	for _, file := range c.Files {
		if !slices.Contains(folders, path.Dir(file)) {
			folders = append(folders, path.Dir(file))
		}
	}
	return folders
}

// Sum changes when a font comes or goes, or a preference changes.
func (c *Config) Sum() uint32 {
	return crc32.ChecksumIEEE(fmt.Append(nil, c.Files, c.aliases))
}
