package bind

// A sources jar has what a class file lacks: the documentation, and the names of the parameters of abstract methods. A full
// parser is not needed for that. The text is cut into tokens, and only the headers of declarations are looked at: all that
// stands between the end of one and the "{", ";" or "=" of the next.

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// SourcesBeside returns the sources that lie beside a jar under Maven's name for them, or "".
func SourcesBeside(jar string) (string, error) {
	path := strings.TrimSuffix(jar, ".jar") + "-sources.jar"
	if _, err := os.Stat(path); err != nil {
		return "", nil //nolint:nilerr // there are none
	}
	return path, nil
}

// sources reads source files as they are asked for. It remembers its first error.
type sources struct {
	locate func(jar string) (string, error)
	jars   map[string]*zip.ReadCloser // nil for one without sources
	files  map[string]declarations
	err    error
}

// declarations are those of a file, under names such as Outer$Inner and Outer$Inner.method.
type declarations map[string][]described

type described struct {
	doc               javadoc
	types, parameters []string // the types are simple names
}

func newSources(locate func(string) (string, error)) *sources {
	if locate == nil {
		locate = SourcesBeside
	}
	return &sources{locate: locate, jars: map[string]*zip.ReadCloser{}, files: map[string]declarations{}}
}

func (s *sources) close() {
	for _, jar := range s.jars {
		if jar != nil {
			_ = jar.Close() // it was only read
		}
	}
}

func (s *sources) jarOf(c *class) *zip.ReadCloser {
	jar, asked := s.jars[c.jar]
	if !asked && s.err == nil {
		var path string
		if path, s.err = s.locate(c.jar); path != "" && s.err == nil {
			var err error
			if jar, err = zip.OpenReader(path); err != nil {
				s.err = fmt.Errorf("%s: %w", path, err)
			}
		}
		s.jars[c.jar] = jar
	}
	return jar
}

func (s *sources) of(c *class) declarations {
	outermost, _, _ := strings.Cut(c.Name(), "$")
	if _, read := s.files[outermost]; !read {
		s.files[outermost] = nil
		if jar := s.jarOf(c); jar != nil {
			text, _ := fs.ReadFile(jar, outermost+".java") // it may be in another language, or generated
			s.files[outermost] = scan(string(text))
		}
	}
	return s.files[outermost]
}

func (s *sources) ofClass(c *class) javadoc {
	for _, d := range s.of(c)[path.Base(c.Name())] {
		return d.doc
	}
	return ""
}

// ofMember gives a name, which may be empty, to each parameter. An override without documentation inherits it.
func (s *sources) ofMember(m member) described {
	found, ok := s.find(m)
	if !ok {
		found.parameters = m.parameterNames()
	}
	for _, above := range m.overridden {
		if found.doc == "" || strings.Contains(string(found.doc), "{@inheritDoc}") {
			inherited, _ := s.find(above)
			found.doc = inherited.doc + "\n" + found.doc
			found.doc = javadoc(strings.TrimSpace(string(found.doc)))
		}
	}
	return found
}

// find takes the overload whose types agree most. Those that are variables in the source cannot.
func (s *sources) find(m member) (best described, found bool) {
	owner, name := path.Base(m.holder.Name()), m.name
	if m.isConstructor() {
		name = owner[strings.LastIndexByte(owner, '$')+1:]
	}
	if m.isMethod() {
		name += "()"
	}
	parameters, most := m.parameters(), -1
	for _, d := range s.of(m.holder)[owner+"."+name] {
		if len(d.types) != len(parameters) {
			continue
		}
		agreeing := 0
		for i, p := range parameters {
			if simple := simpleName(p); simple[strings.LastIndexByte(simple, '$')+1:] == d.types[i] {
				agreeing++
			}
		}
		if agreeing > most {
			best, most = d, agreeing
		}
	}
	return best, most >= 0
}

var javaToken = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|""".*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\pL\pN_$]+|\.\.\.|\S`)

type scanner struct {
	tokens []string
	found  declarations
}

func scan(text string) declarations {
	s := &scanner{tokens: javaToken.FindAllString(text, -1), found: declarations{}}
	s.body("", false, 0)
	return s.found
}

// next returns "" at the end.
func (s *scanner) next() (token string) {
	if len(s.tokens) > 0 {
		token, s.tokens = s.tokens[0], s.tokens[1:]
	}
	return token
}

func (s *scanner) take(token string) bool {
	found := len(s.tokens) > 0 && s.tokens[0] == token
	if found {
		s.next()
	}
	return found
}

// skipTo passes over the tokens up to one that is within no brackets, and that too.
func (s *scanner) skipTo(end string) {
	for depth := 0; ; {
		switch token := s.next(); {
		case token == "", token == end && depth == 0:
			return
		case token == "{" || token == "(":
			depth++
		case token == "}" || token == ")":
			depth--
		}
	}
}

// header returns that of a declaration, less annotations and comments, and the token that ends it.
func (s *scanner) header(isConstant bool) (words []string, doc javadoc, end string) {
	for {
		switch token := s.next(); {
		case strings.HasPrefix(token, "/**") && len(token) > len("/**/"):
			doc = javadoc(token[len("/**") : len(token)-len("*/")])
		case strings.HasPrefix(token, "/*"), strings.HasPrefix(token, "//"):
		case token == "@" && s.take("interface"):
			words = append(words, "interface")
		case token == "@":
			s.next()
			for s.take(".") {
				s.next()
			}
			if s.take("(") {
				s.skipTo(")")
			}
		case token == "(" && isConstant:
			s.skipTo(")")
		case token == "", token == "{", token == "}", token == ";", token == "=", token == "," && isConstant:
			return words, doc, token
		default:
			words = append(words, token)
		}
	}
}

// body reads the members of a class, up to its closing brace.
func (s *scanner) body(owner string, hasConstants bool, depth int) {
	const deepest = 100
	for depth < deepest {
		words, doc, end := s.header(hasConstants)
		kind := slices.IndexFunc(words, func(w string) bool { return w == "class" || w == "interface" || w == "enum" || w == "record" })
		if end == "{" && kind >= 0 && kind+1 < len(words) && words[kind+1] != "(" && !slices.Contains(words[:kind], "(") {
			name := strings.TrimPrefix(owner+"$"+words[kind+1], "$")
			s.found[name] = []described{{doc: doc}}
			s.body(name, words[kind] == "enum", depth+1)
			continue
		}
		s.member(owner, words, doc)
		switch end {
		case "", "}":
			return
		case "{":
			s.skipTo("}")
		case "=":
			s.skipTo(";")
		case ";":
			hasConstants = false
		}
	}
}

func (s *scanner) member(owner string, words []string, doc javadoc) {
	open, closing := slices.Index(words, "("), slices.Index(words, ")")
	if len(words) == 0 {
		return
	}
	d, name := described{doc: doc}, words[len(words)-1]
	if open > 0 && closing > open {
		name = words[open-1] + "()"
		d.addParameters(words[open+1 : closing])
	}
	s.found[owner+"."+name] = append(s.found[owner+"."+name], d)
}

func (d *described) addParameters(words []string) {
	if len(words) == 0 {
		return
	}
	var simple, name, brackets string
	depth := 0
	for _, word := range append(slices.Clip(words), ",") {
		switch {
		case word == "<":
			depth++
		case word == ">":
			depth--
		case depth > 0 || word == "." || word == "]":
		case word == "[" || word == "...":
			brackets += "[]"
		case word == ",":
			d.types, d.parameters, brackets = append(d.types, simple+brackets), append(d.parameters, name), ""
		default:
			simple, name = name, word
		}
	}
}
