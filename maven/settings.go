package maven

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pkgs/pom"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// setting is a value of settings.xml, without the space around it, and with variables such as ${env.TOKEN} filled in.
type setting string

var variable = regexp.MustCompile(`\$\{[^}]+\}`)

func (s *setting) UnmarshalText(text []byte) error {
	*s = setting(variable.ReplaceAllStringFunc(strings.TrimSpace(string(text)), func(reference string) string {
		name := reference[2 : len(reference)-1]
		if key, ok := strings.CutPrefix(name, "env."); ok {
			return cmp.Or(os.Getenv(key), reference)
		}
		if home, err := os.UserHomeDir(); name == "user.home" && err == nil {
			return home
		}
		return reference
	}))
	return nil
}

type settings struct {
	LocalRepository setting   `xml:"localRepository"`
	Offline         setting   `xml:"offline"`
	Mirrors         []mirror  `xml:"mirrors>mirror"`
	Servers         []server  `xml:"servers>server"`
	Proxies         []proxy   `xml:"proxies>proxy"`
	Profiles        []profile `xml:"profiles>profile"`
	ActiveProfiles  []setting `xml:"activeProfiles>activeProfile"`
}

type mirror struct {
	ID       setting `xml:"id"`
	URL      setting `xml:"url"`
	MirrorOf setting `xml:"mirrorOf"`
	Blocked  setting `xml:"blocked"`
}

type server struct {
	ID       setting `xml:"id"`
	Username setting `xml:"username"`
	Password setting `xml:"password"`
	Headers  []struct {
		Name  setting `xml:"name"`
		Value setting `xml:"value"`
	} `xml:"configuration>httpHeaders>property"`
}

type proxy struct {
	Active        setting `xml:"active"`
	Protocol      setting `xml:"protocol"`
	Host          setting `xml:"host"`
	Port          setting `xml:"port"`
	Username      setting `xml:"username"`
	Password      setting `xml:"password"`
	NonProxyHosts setting `xml:"nonProxyHosts"`
}

// profile is as much of one as names repositories, in the settings or in a POM.
type profile struct {
	ID           setting              `xml:"id"`
	Activation   pom.Activation       `xml:"activation"`
	Repositories []declaredRepository `xml:"repositories>repository"`
}

type declaredRepository struct {
	ID        string `xml:"id"`
	URL       string `xml:"url"`
	Releases  string `xml:"releases>enabled"`
	Snapshots string `xml:"snapshots>enabled"`
}

// decodeXML reads a document in the encoding that its byte order mark or its declaration gives.
func decodeXML(data []byte, into any) error {
	d := xml.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	d.Entity = xml.HTMLEntity
	d.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") { // its mark has been heeded
			return r, nil
		}
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	return d.Decode(into)
}

// loadSettings reads one file, or else the user's and the installation's, of which the first wins.
func loadSettings(named string) (*settings, error) {
	home, _ := os.UserHomeDir() // without one, there are no settings of the user's
	paths := []string{named}
	if named == "" {
		paths = []string{filepath.Join(home, ".m2", "settings.xml"), installedSettings()}
	}
	all := new(settings)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if named == "" && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		var s settings
		if err := decodeXML(data, &s); err != nil {
			return nil, fmt.Errorf("%s: %w", path, withoutContent(err))
		}
		all.add(s)
	}
	if all.LocalRepository == "" && home == "" {
		return nil, errors.New("there is no home folder for Maven's local repository: set HOME, or name one in the settings")
	}
	all.LocalRepository = cmp.Or(all.LocalRepository, setting(filepath.Join(home, ".m2", "repository")))
	return all, nil
}

// withoutContent keeps a syntax error from quoting the file, since the usual mistake is in a password.
func withoutContent(err error) error {
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not well-formed XML; in a value, write & as &amp; and < as &lt;", syntax.Line)
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	}
	return err
}

func installedSettings() string {
	home := cmp.Or(os.Getenv("MAVEN_HOME"), os.Getenv("M2_HOME"))
	if command, err := exec.LookPath("mvn"); home == "" && err == nil {
		command, _ = filepath.EvalSymlinks(command) // it has just been found
		home = filepath.Dir(filepath.Dir(command))
	}
	if home == "" {
		return ""
	}
	return filepath.Join(home, "conf", "settings.xml")
}

func (s *settings) add(weaker settings) {
	s.LocalRepository, s.Offline = cmp.Or(s.LocalRepository, weaker.LocalRepository), cmp.Or(s.Offline, weaker.Offline)
	s.Mirrors, s.Servers = append(s.Mirrors, weaker.Mirrors...), append(s.Servers, weaker.Servers...)
	s.Proxies, s.ActiveProfiles = append(s.Proxies, weaker.Proxies...), append(s.ActiveProfiles, weaker.ActiveProfiles...)
	s.Profiles = append(weaker.Profiles, s.Profiles...) // a later one comes first in the search
}

// repositories lists those of the active profiles, and then Maven Central, unless one of them takes its name.
func (s *settings) repositories(system map[string]string) (all []declaredRepository) {
	for _, p := range slices.Backward(s.Profiles) {
		if slices.Contains(s.ActiveProfiles, p.ID) || isTrue(p.Activation.ActiveByDefault) || isActive(p.Activation, system) {
			for _, r := range p.Repositories {
				var filled setting
				_ = filled.UnmarshalText([]byte(r.URL)) // it never fails
				r.URL = string(filled)
				all = append(all, r)
			}
		}
	}
	return append(all, declaredRepository{ID: "central", URL: pom.DefaultRepoURL, Snapshots: "false"})
}

func isTrue[T ~string](text T) bool {
	return strings.EqualFold(strings.TrimSpace(string(text)), "true")
}

func isFalse[T ~string](text T) bool {
	return strings.EqualFold(strings.TrimSpace(string(text)), "false")
}

// mirrorOf returns the mirror that names a repository, or else the first whose pattern matches it, or nil.
func (s *settings) mirrorOf(id string, at *url.URL) *mirror {
	i := slices.IndexFunc(s.Mirrors, func(m mirror) bool { return string(m.MirrorOf) == id })
	if i < 0 {
		i = slices.IndexFunc(s.Mirrors, func(m mirror) bool { return m.matches(id, at) })
	}
	if i < 0 {
		return nil
	}
	return &s.Mirrors[i]
}

func isExternal(at *url.URL) bool {
	return at.Scheme != "file" && at.Hostname() != "localhost" && at.Hostname() != "127.0.0.1"
}

func (m mirror) matches(id string, at *url.URL) (matched bool) {
	for pattern := range strings.SplitSeq(string(m.MirrorOf), ",") {
		switch strings.TrimSpace(pattern) {
		case "!" + id:
			return false
		case id:
			return true
		case "*":
			matched = true
		case "external:*":
			matched = matched || isExternal(at)
		case "external:http:*":
			matched = matched || isExternal(at) && at.Scheme == "http"
		}
	}
	return matched
}

// proxyFor returns the proxy of the settings for a URL, which is nil for none, and reports whether they have any.
func (s *settings) proxyFor(at *url.URL) (_ *url.URL, configured bool) {
	for _, protocol := range []string{at.Scheme, "http"} { // one for HTTP serves HTTPS too
		for _, p := range s.Proxies {
			if isFalse(p.Active) || !strings.EqualFold(cmp.Or(string(p.Protocol), "http"), protocol) {
				continue
			}
			configured = true
			if p.spares(at.Hostname()) {
				continue
			}
			through := &url.URL{Scheme: "http", Host: string(p.Host + ":" + cmp.Or(p.Port, "8080"))}
			if p.Username != "" {
				through.User = url.UserPassword(string(p.Username), string(p.Password))
			}
			return through, true
		}
	}
	return nil, configured
}

func (p proxy) spares(host string) bool {
	patterns := strings.FieldsFunc(strings.ToLower(string(p.NonProxyHosts)), func(r rune) bool { return r == '|' || r == ',' || r == ' ' })
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, strings.ToLower(host)) // a bad pattern matches nothing
		return matches
	})
}
