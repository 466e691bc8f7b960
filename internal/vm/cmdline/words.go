package cmdline

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

const (
	maxArgumentFile = 64 << 20
	blanks          = " \t\f\r\n"
)

type word struct {
	text            string
	fromEnvironment bool
	fromFile        bool // Argument files do not nest.
}

// A wordQueue expands argument files only as their turn comes, so that an "@"
// among the program's own arguments is left alone.
type wordQueue struct {
	words   []word
	literal bool // --disable-@files
}

func (q *wordQueue) add(texts []string, fromEnvironment bool) {
	for _, text := range texts {
		q.words = append(q.words, word{text: text, fromEnvironment: fromEnvironment})
	}
}

func (q *wordQueue) next() (w word, ok bool, err error) {
	for len(q.words) > 0 {
		w, q.words = q.words[0], q.words[1:]
		if strings.HasPrefix(w.text, "--source") && strings.Contains(w.text, " ") && !w.fromFile {
			q.expand(w, w.text) // The kernel passes all that follows the program on a "#!" line as one word.
			continue
		}
		path, isFile := strings.CutPrefix(w.text, "@")
		if !isFile || path == "" || w.fromFile || q.literal {
			return w, true, nil
		}
		if strings.HasPrefix(path, "@") {
			w.text = path
			return w, true, nil
		}
		text, err := readOptionsFile(path)
		if err != nil {
			return word{}, false, commandError("could not open `%s': %v", path, err)
		}
		q.expand(w, text)
	}
	return word{}, false, nil
}

// expand puts the words of a text, written as in an argument file, in the place of w.
func (q *wordQueue) expand(w word, text string) {
	var expansion []word
	for _, text := range splitArgumentFile(text) {
		expansion = append(expansion, word{text: text, fromEnvironment: w.fromEnvironment, fromFile: true})
	}
	q.words = slices.Concat(expansion, q.words)
}

// rest returns the remaining words as they are.
func (q *wordQueue) rest() (texts []string) {
	for _, w := range q.words {
		texts = append(texts, w.text)
	}
	return texts
}

func readOptionsFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err) // The caller names the path.
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxArgumentFile+1))
	switch {
	case err != nil:
		return "", errors.Unwrap(err)
	case len(data) > maxArgumentFile:
		return "", fmt.Errorf("it is larger than %d MiB", maxArgumentFile>>20)
	case slices.Contains(data, 0):
		return "", errors.New("it holds NUL bytes, as UTF-16 does; save it as UTF-8")
	}
	return strings.TrimPrefix(string(data), "\ufeff"), nil
}

// splitWords splits an environment variable or a VM options file at blanks.
// Either kind of quote groups, and nothing escapes. It fails on an open quote.
func splitWords(text string) (words []string, ok bool) {
	const separators = blanks + "\v"
	for {
		if text = strings.TrimLeft(text, separators); text == "" {
			return words, true
		}
		var current strings.Builder
		for text != "" && strings.IndexByte(separators, text[0]) < 0 {
			part := text[:1]
			if text = text[1:]; part == `"` || part == "'" {
				if part, text, ok = strings.Cut(text, part); !ok {
					return nil, false
				}
			}
			current.WriteString(part)
		}
		words = append(words, current.String())
	}
}

// splitArgumentFile splits the text of an argument file. docs/launcher.md gives
// the rules.
func splitArgumentFile(text string) (words []string) {
	var (
		current []byte
		quoted  int  // Length of current at the end of its last quoted part.
		started bool // Tells the word "" from no word.
	)
	for text != "" {
		c := text[0]
		text = text[1:]
		switch {
		case c == '"' || c == '\'':
			current, text = appendQuoted(current, text, c)
			quoted, started = len(current), true
		case c == '#':
			// As on `java`, a comment takes the unquoted text that it touches.
			current, started = current[:quoted], quoted > 0
			if end := strings.IndexAny(text, "\r\n"); end >= 0 {
				text = strings.TrimLeft(text[end:], blanks)
			} else {
				text = ""
			}
		case strings.IndexByte(blanks, c) < 0:
			current, started = append(current, c), true
		case started:
			words = append(words, string(current))
			current, quoted, started = current[:0], 0, false
		}
	}
	if started {
		words = append(words, string(current))
	}
	return words
}

// appendQuoted consumes text up to the closing quote or the end of the line.
func appendQuoted(current []byte, text string, quote byte) (_ []byte, rest string) {
	for text != "" && text[0] != '\n' && text[0] != '\r' {
		c := text[0]
		text = text[1:]
		switch {
		case c == quote:
			return current, text
		case c != '\\':
			current = append(current, c)
		case text == "" || text[0] == '\n' || text[0] == '\r':
			text = strings.TrimLeft(text, blanks)
		default:
			c, text = text[0], text[1:]
			if i := strings.IndexByte("nrtf", c); i >= 0 {
				c = "\n\r\t\f"[i]
			}
			current = append(current, c)
		}
	}
	return current, text
}
