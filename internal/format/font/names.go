package font

import (
	"strconv"
	"strings"
	"sync"
)

// glyphNames are the names of Type 1's usual glyphs, each followed by its character.
const glyphNames = `
kgreenlandic ĸ Ldot Ŀ ldot ŀ napostrophe ŉ Tbar Ŧ tbar ŧ longs ſ
exclam ! quotedbl " numbersign # dollar $ percent % ampersand & quotesingle ' parenleft ( parenright ) asterisk * plus + comma , hyphen -
period . slash / zero 0 one 1 two 2 three 3 four 4 five 5 six 6 seven 7 eight 8 nine 9 colon : semicolon ; less < equal = greater >
question ? at @ bracketleft [ backslash \ bracketright ] asciicircum ^ underscore _ braceleft { bar | braceright } asciitilde ~ exclamdown ¡
cent ¢ sterling £ currency ¤ yen ¥ brokenbar ¦ section § dieresis ¨ copyright © ordfeminine ª guillemotleft « logicalnot ¬ registered ®
macron ¯ degree ° plusminus ± twosuperior ² threesuperior ³ acute ´ mu µ paragraph ¶ periodcentered · cedilla ¸ onesuperior ¹ ordmasculine º
guillemotright » onequarter ¼ onehalf ½ threequarters ¾ questiondown ¿ AE Æ Eth Ð multiply × Oslash Ø Thorn Þ germandbls ß ae æ eth ð
divide ÷ oslash ø thorn þ Dcroat Đ dcroat đ Hbar Ħ hbar ħ dotlessi ı IJ Ĳ ij ĳ Lslash Ł lslash ł Eng Ŋ eng ŋ OE Œ oe œ florin ƒ circumflex ˆ
caron ˇ breve ˘ dotaccent ˙ ring ˚ ogonek ˛ tilde ˜ hungarumlaut ˝ sigma1 ς endash – emdash — quoteleft ‘ quoteright ’ quotesinglbase ‚
quotedblleft “ quotedblright ” quotedblbase „ dagger † daggerdbl ‡ bullet • ellipsis … perthousand ‰ guilsinglleft ‹ guilsinglright ›
fraction ⁄ Euro € trademark ™ arrowleft ← arrowup ↑ arrowright → arrowdown ↓ partialdiff ∂ Delta ∆ product ∏ summation ∑ minus − radical √
infinity ∞ integral ∫ approxequal ≈ notequal ≠ lessequal ≤ greaterequal ≥ lozenge ◊ fi ﬁ fl ﬂ Agrave À Aacute Á Acircumflex Â Atilde Ã
Adieresis Ä Aring Å Ccedilla Ç Egrave È Eacute É Ecircumflex Ê Edieresis Ë Igrave Ì Iacute Í Icircumflex Î Idieresis Ï Ntilde Ñ Ograve Ò
Oacute Ó Ocircumflex Ô Otilde Õ Odieresis Ö Ugrave Ù Uacute Ú Ucircumflex Û Udieresis Ü Yacute Ý agrave à aacute á acircumflex â atilde ã
adieresis ä aring å ccedilla ç egrave è eacute é ecircumflex ê edieresis ë igrave ì iacute í icircumflex î idieresis ï ntilde ñ ograve ò
oacute ó ocircumflex ô otilde õ odieresis ö ugrave ù uacute ú ucircumflex û udieresis ü yacute ý ydieresis ÿ Amacron Ā amacron ā Abreve Ă
abreve ă Aogonek Ą aogonek ą Cacute Ć cacute ć Ccircumflex Ĉ ccircumflex ĉ Cdotaccent Ċ cdotaccent ċ Ccaron Č ccaron č Dcaron Ď dcaron ď
Emacron Ē emacron ē Ebreve Ĕ ebreve ĕ Edotaccent Ė edotaccent ė Eogonek Ę eogonek ę Ecaron Ě ecaron ě Gcircumflex Ĝ gcircumflex ĝ Gbreve Ğ
gbreve ğ Gdotaccent Ġ gdotaccent ġ Gcommaaccent Ģ gcommaaccent ģ Hcircumflex Ĥ hcircumflex ĥ Itilde Ĩ itilde ĩ Imacron Ī imacron ī Ibreve Ĭ
ibreve ĭ Iogonek Į iogonek į Idotaccent İ Jcircumflex Ĵ jcircumflex ĵ Kcommaaccent Ķ kcommaaccent ķ Lacute Ĺ lacute ĺ Lcommaaccent Ļ
lcommaaccent ļ Lcaron Ľ lcaron ľ Nacute Ń nacute ń Ncommaaccent Ņ ncommaaccent ņ Ncaron Ň ncaron ň Omacron Ō omacron ō Obreve Ŏ obreve ŏ
Ohungarumlaut Ő ohungarumlaut ő Racute Ŕ racute ŕ Rcommaaccent Ŗ rcommaaccent ŗ Rcaron Ř rcaron ř Sacute Ś sacute ś Scircumflex Ŝ
scircumflex ŝ Scedilla Ş scedilla ş Scaron Š scaron š Tcommaaccent Ţ tcommaaccent ţ Tcaron Ť tcaron ť Utilde Ũ utilde ũ Umacron Ū umacron ū
Ubreve Ŭ ubreve ŭ Uring Ů uring ů Uhungarumlaut Ű uhungarumlaut ű Uogonek Ų uogonek ų Wcircumflex Ŵ wcircumflex ŵ Ycircumflex Ŷ
ycircumflex ŷ Ydieresis Ÿ Zacute Ź zacute ź Zdotaccent Ż zdotaccent ż Zcaron Ž zcaron ž Scommaaccent Ș scommaaccent ș Alpha Α Beta Β Gamma Γ
Delta Δ Epsilon Ε Zeta Ζ Eta Η Theta Θ Iota Ι Kappa Κ Lambda Λ Mu Μ Nu Ν Xi Ξ Omicron Ο Pi Π Rho Ρ Sigma Σ Tau Τ Upsilon Υ Phi Φ Chi Χ Psi Ψ
Omega Ω alpha α beta β gamma γ delta δ epsilon ε zeta ζ eta η theta θ iota ι kappa κ lambda λ mu μ nu ν xi ξ omicron ο pi π rho ρ sigma σ
tau τ upsilon υ phi φ chi χ psi ψ omega ω`

// runesByName is never changed once it is made.
var runesByName = sync.OnceValue(func() map[string][]rune {
	all := map[string][]rune{"space": {' ', '\u00a0'}, "hyphen": {'\u00ad'}, "grave": {'`'}}
	for words := strings.Fields(glyphNames); len(words) > 0; words = words[2:] {
		all[words[0]] = append(all[words[0]], []rune(words[1])...)
	}
	return all
})

// runesNamed gives the characters that a glyph stands for.
func runesNamed(name string) []rune {
	digits, isUnicode := strings.CutPrefix(name, "uni")
	if code, err := strconv.ParseUint(digits, 16, 16); isUnicode && err == nil {
		return []rune{rune(code)}
	}
	// Adobe numbers the Russian alphabet in its own order, where Unicode has Ё apart.
	const russian = "АБВГДЕЁЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ"
	switch n, _ := strconv.Atoi(strings.TrimPrefix(name, "afii")); {
	case n >= 10017 && n <= 10049:
		return []rune(russian)[n-10017:][:1]
	case n >= 10065 && n <= 10097:
		return []rune(strings.ToLower(russian))[n-10065:][:1]
	case len(name) == 1:
		return []rune(name)
	}
	return runesByName()[name]
}

// standardName gives the letters and the accents of Adobe's standard encoding.
func standardName(code int) string {
	const accents = "grave acute circumflex tilde macron breve dotaccent dieresis . ring cedilla . hungarumlaut ogonek caron"
	if code >= 193 && code <= 207 {
		return strings.Fields(accents)[code-193]
	}
	if name, isLetter := map[int]string{225: "AE", 233: "Oslash", 241: "ae", 245: "dotlessi", 249: "oslash"}[code]; isLetter {
		return name
	}
	return string(rune(code))
}
