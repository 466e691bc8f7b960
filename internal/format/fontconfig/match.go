package fontconfig

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/format/font"
)

// Face is a font, and where it is.
type Face struct {
	font.Description
	File string
}

// Faces reads every TrueType and OpenType file, and leaves out those that are broken.
func (c *Config) Faces() (faces []Face) {
	for _, name := range c.Files {
		if !isOpenType(name) {
			continue
		}
		file, _ := c.system.ReadFile(name)
		for index := range font.Faces(file) {
			if d, err := font.Describe(file, index); err == nil {
				faces = append(faces, Face{d, name})
			}
		}
	}
	return faces
}

// Request describes the font that is wanted.
type Request struct {
	Family           string // sans-serif, serif or monospace
	IsBold, IsItalic bool
	Language         string // such as en or ja
}

func normal(family string) string { return strings.ToLower(strings.Join(strings.Fields(family), "")) }

// ranks numbers the families that may stand for one, from 1 for the best.
func (c *Config) ranks(family string) map[string]int {
	list := []string{family}
	for _, a := range c.aliases {
		for _, name := range a.Families {
			if at := slices.IndexFunc(list, func(listed string) bool { return normal(listed) == normal(name) }); at >= 0 && len(list) < 1<<12 {
				list = slices.Concat(list[:at], a.Prefer, list[at:at+1], a.Accept, list[at+1:], a.Default)
			}
		}
	}
	ranks := map[string]int{}
	for i, name := range slices.Backward(list) {
		ranks[normal(name)] = i + 1
	}
	return ranks
}

// letterOf is a letter without which a font cannot serve a language.
func letterOf(language string) rune {
	letters := map[string]rune{"ja": 'あ', "zh": '中', "ko": '한', "ru": 'я', "uk": 'ї', "el": 'α', "ar": 'ع', "fa": 'پ', "he": 'א', "th": 'ก', "hi": 'क'}
	return cmp.Or(letters[language], 'a')
}

// Sort returns the best face, and then those to fall back on: each has a good number of characters that the ones before it lack.
func (c *Config) Sort(faces []Face, r Request) []Face {
	ranks, weight := c.ranks(r.Family), 400
	if r.IsBold {
		weight = 700
	}
	penalty := func(isWrong bool) int {
		if isWrong {
			return 1
		}
		return 0
	}
	type candidate struct {
		Face
		distance []int
	}
	var candidates []candidate
	for _, f := range faces {
		const unlisted = 1 << 20
		rank := min(cmp.Or(ranks[normal(f.Family)], unlisted), cmp.Or(ranks[normal(f.WideFamily)], unlisted))
		candidates = append(candidates, candidate{f, []int{rank, penalty(f.IsFixedPitch != (r.Family == "monospace")),
			penalty(f.IsItalic != r.IsItalic), max(f.Weight-weight, weight-f.Weight), max(f.Width-5, 5-f.Width)}})
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return slices.Compare(a.distance, b.distance) })
	letter := letterOf(r.Language)
	if best := slices.IndexFunc(candidates, func(c candidate) bool { return c.Has(letter) }); best > 0 {
		candidates = slices.Concat(candidates[best:best+1], candidates[:best], candidates[best+1:])
	}

	const mostFaces, fewestNew = 254, 20
	var chosen []Face
	covered := make([]bool, 0x110000)
	for _, c := range candidates {
		fresh := 0
		c.eachRange(covered, func(span []bool) {
			for _, isCovered := range span {
				fresh += penalty(!isCovered)
			}
		})
		if len(chosen) == 0 || fresh > fewestNew && len(chosen) < mostFaces {
			chosen = append(chosen, c.Face)
			c.eachRange(covered, func(span []bool) {
				for i := range span {
					span[i] = true
				}
			})
		}
	}
	return chosen
}

// eachRange passes over ranges that are out of order, and so visits no character twice.
func (f *Face) eachRange(all []bool, visit func([]bool)) {
	next := rune(0)
	for _, r := range f.Characters {
		if next <= r[0] && r[0] <= r[1] && int(r[1]) < len(all) {
			visit(all[r[0] : r[1]+1])
			next = r[1] + 1
		}
	}
}
