package font

import (
	"cmp"
	"slices"

	typeset "github.com/go-text/typesetting/font"
	opentables "github.com/go-text/typesetting/font/opentype/tables"
)

// Description is what there is to know of a face when choosing among many.
type Description struct {
	Family, Style, FullName string
	WideFamily              string // the family that also has other weights and widths
	Weight, Width           int    // 400 and 5 are normal
	IsItalic, IsFixedPitch  bool
	Characters              [][2]rune // ranges, with both ends
}

// Has tells whether the face has a character.
func (d *Description) Has(r rune) bool {
	return slices.ContainsFunc(d.Characters, func(span [2]rune) bool { return span[0] <= r && r <= span[1] })
}

// Describe reads a TrueType or OpenType face's names and characters. It keeps nothing of the file.
func Describe(file []byte, index int) (d Description, err error) {
	defer catch(&err)
	t := readTables(file, index)
	if t["glyf"] == nil && t["CFF "] == nil && t["CFF2"] == nil {
		fail("it has no outlines")
	}
	const bold, italic = 1, 2
	style := t["head"].u16(44)
	d = Description{Weight: 400 + 300*(style&bold), Width: 5, IsItalic: style&italic != 0, IsFixedPitch: len(t["post"]) >= 16 && t["post"].i32(12) != 0}
	if os2 := t["OS/2"]; len(os2) >= 8 {
		d.Weight, d.Width = os2.u16(4), os2.u16(6)
	}
	return d, foreign(func() error { return cmp.Or(d.readNames(t["name"]), d.readCharacters(t["cmap"])) })
}

func (d *Description) readNames(table []byte) error {
	const family, style, fullName, wideFamily = 1, 2, 4, 16
	names, _, err := opentables.ParseName(table)
	d.Family, d.Style, d.FullName = names.Name(family), names.Name(style), names.Name(fullName)
	d.WideFamily = cmp.Or(names.Name(wideFamily), d.Family)
	return err
}

func (d *Description) readCharacters(table []byte) error {
	parsed, _, err := opentables.ParseCmap(table)
	if err != nil {
		return err
	}
	mapping, _, err := typeset.ProcessCmap(parsed, opentables.FPNone)
	if err != nil {
		return err
	}
	if ranges, hasRanges := mapping.(typeset.CmapRuneRanger); hasRanges {
		d.Characters = ranges.RuneRanges(nil)
		return nil
	}
	for r := range rune(1 << 16) {
		if _, has := mapping.Lookup(r); has {
			d.Characters = append(d.Characters, [2]rune{r, r})
		}
	}
	return nil
}
