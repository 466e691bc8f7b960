package maven

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// remote is a repository on loopback. Its artifacts are of the group g, and are named as artifact:version.
type remote struct {
	*httptest.Server
	mu       sync.Mutex
	files    map[string]string
	requests []*http.Request
	// intercept may answer in its place.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newRemote(t *testing.T, poms map[string]string) *remote {
	r := &remote{files: map[string]string{}}
	versions := map[string]string{}
	for name, body := range poms {
		artifact, version, _ := strings.Cut(name, ":")
		stem := fmt.Sprintf("/g/%s/%s/%[1]s-%[2]s", artifact, version)
		r.files[stem+".pom"] = fmt.Sprintf("<project>%s%s</project>", gav(name), body)
		if !strings.Contains(body, "<packaging>pom") {
			r.files[stem+".jar"], r.files[stem+"-linux.jar"] = name, name
		}
		versions[artifact] += tag("version", version)
		r.files["/g/"+artifact+"/maven-metadata.xml"] = tag("metadata", tag("versioning", tag("versions", versions[artifact])))
	}
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

func (r *remote) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.requests = append(r.requests, request)
	if r.intercept != nil && r.intercept(w, request) {
		return
	}
	path, isSum := strings.CutSuffix(request.URL.Path, ".sha1")
	content, found := r.files[path]
	switch {
	case !found:
		http.NotFound(w, request)
	case isSum:
		fmt.Fprintf(w, "%X  a-name\r\n", sha1.Sum([]byte(content)))
	default:
		fmt.Fprint(w, content)
	}
}

func tag(name string, content ...string) string {
	return "<" + name + ">" + strings.Join(content, "") + "</" + name + ">"
}

func gav(name string) string {
	artifact, version, _ := strings.Cut(name, ":")
	text := tag("groupId", "g") + tag("artifactId", artifact)
	if version != "" {
		text += tag("version", version)
	}
	return text
}

func dep(name string, more ...string) string { return tag("dependency", append(more, gav(name))...) }

func needs(names ...string) string {
	for i, name := range names {
		if !strings.HasPrefix(name, "<") {
			names[i] = dep(name)
		}
	}
	return tag("dependencies", names...)
}

func mirrorTo(url string) string {
	return tag("mirrors", tag("mirror", tag("id", "here"), tag("mirrorOf", "central"), tag("url", url)))
}

// settingsWith writes a settings.xml beside its local repository, m2.
func settingsWith(t *testing.T, content ...string) string {
	dir := t.TempDir()
	path := filepath.Join(dir, "settings.xml")
	check(t, os.WriteFile(path, []byte(tag("settings", append(content, tag("localRepository", dir+"/m2"))...)), 0o600))
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// resolve returns the names of the jars, or the error.
func resolve(t *testing.T, o Options, libraries ...string) string {
	r, err := Open(o)
	if err != nil {
		return err.Error()
	}
	artifacts, err := r.Resolve(t.Context(), libraries...)
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, path := range ClassPath(artifacts) {
		if !exists(path) {
			t.Errorf("%s is missing", path)
		}
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".jar"))
	}
	return strings.Join(names, " ")
}

func TestRules(t *testing.T) {
	const onlyPOM = "<packaging>pom</packaging>"
	managed := func(names ...string) string { return tag("dependencyManagement", needs(names...)) }
	profile := func(activation, name string) string {
		return tag("profile", tag("activation", activation), needs(name))
	}
	server := newRemote(t, map[string]string{
		"x:1": "", "x:1.9": "", "x:1.10": "", "x:2": "", "y:1": "", "z:1": "", "tox1:1": needs("x:1", "z:1"), "tox2:1": needs("x:2"),
		"nearest:1": needs("tox1:1", "x:2"),
		"first:1":   needs("tox2:1", "tox1:1"),
		"scopes:1": needs(dep("x:1", tag("scope", "runtime")), dep("absent:1", tag("scope", "test")), dep("gone:1", tag("scope", "provided")),
			dep("y:1", tag("optional", "true"))),
		"excluding:1":  needs(dep("nearest:1", tag("exclusions", tag("exclusion", gav("x"))))),
		"classified:1": needs(dep("x:1", tag("classifier", "linux")), "x:1"),
		"parent:1":     onlyPOM + tag("properties", tag("v", "1")) + managed("x:${v}") + needs("y:${project.version}"),
		"child:1":      tag("parent", gav("parent:1")) + tag("properties", tag("v", "2")) + needs("x"),
		"bom:1":        onlyPOM + managed("x:1.9"),
		"importing:1":  managed(dep("bom:1", tag("type", "pom"), tag("scope", "import"))) + needs("x"),
		"profiled:1": tag("profiles", profile(tag("jdk", "[11,)"), "x:1"), profile(tag("jdk", "1.8"), "y:1"),
			profile(tag("activeByDefault", "true"), "z:1")),
		"ranged:1":  needs("x:[1,2)"),
		"binding:1": needs("x:2", "ranged:1"),
		"old:1":     onlyPOM + tag("distributionManagement", tag("relocation", gav("tox2"))),
		"list:1":    onlyPOM + needs("y:1", "z:1"),
		"circle:1":  needs("round:1"), "round:1": needs("circle:1"),
	})
	settings := settingsWith(t, mirrorTo(server.URL))
	for _, offline := range []bool{false, true} {
		for library, want := range map[string]string{
			"nearest:1": "nearest-1 tox1-1 z-1 x-2", "first:1": "first-1 tox2-1 x-2 tox1-1 z-1", "scopes:1": "scopes-1 x-1",
			"excluding:1": "excluding-1 nearest-1 tox1-1 z-1", "classified:1": "classified-1 x-1-linux x-1", "x:1:linux": "x-1-linux",
			"child:1": "child-1 x-2 y-1", "importing:1": "importing-1 x-1.9", "profiled:1": "profiled-1 x-1", "ranged:1": "ranged-1 x-1.10",
			"binding:1": "binding-1 ranged-1 x-1.10", "old:1": "tox2-1 x-2", "list:1": "y-1 z-1", "circle:1": "circle-1 round-1",
		} {
			if got := resolve(t, Options{Settings: settings, Offline: offline}, "g:"+library); got != want {
				t.Errorf("%s, offline %v: got %s, want %s", library, offline, got, want)
			}
		}
	}
	server.requests = nil
	if resolve(t, Options{Settings: settings}, "g:list:1", "g:binding:1"); len(server.requests) > 0 {
		t.Errorf("a warm cache asks for %s", server.requests[0].URL)
	}
}

func TestVersionOrder(t *testing.T) {
	rising := strings.Fields("1-alpha-1 1-a2 1-beta 1-M1 1-RC1 1-SNAPSHOT 1 1-sp 1-foo 1.0.1 1.2 1.10 20040616")
	for i := 1; i < len(rising); i++ {
		if a, b := rising[i-1], rising[i]; compareVersions(a, b) >= 0 || compareVersions(b, a) <= 0 {
			t.Errorf("%s is not before %s", a, b)
		}
	}
	if compareVersions("1.0.0.Final", "1") != 0 {
		t.Error("1.0.0.Final is not 1")
	}
}

func TestBadRepositories(t *testing.T) {
	server := newRemote(t, map[string]string{
		"top:1": needs("middle:1"), "middle:1": needs("absent:1"), "tosum:1": needs("sum:1"), "sum:1": "", "cut:1": "", "down:1": "", "locked:1": "",
		"egg:1": tag("parent", gav("hen:1")), "hen:1": tag("parent", gav("egg:1")), "escape:1": needs("x:../../../out"),
		"orphan:1": tag("parent", gav("absent:1")), "torn:1": "<!--",
	})
	server.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		switch filepath.Base(r.URL.Path) {
		case "sum-1.jar":
			fmt.Fprint(w, "other")
		case "cut-1.jar":
			w.Header().Set("Content-Length", "100")
		case "down-1.jar":
			w.WriteHeader(http.StatusBadGateway)
		case "locked-1.pom":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			return false
		}
		return true
	}
	settings := settingsWith(t, mirrorTo(server.URL))
	var all sync.WaitGroup // since some wait to retry
	for library, want := range map[string]string{
		"top:1":    "g:absent:1 (by way of g:top:1 > g:middle:1): its pom is not found in here",
		"tosum:1":  "g:sum:1 (by way of g:tosum:1): cannot get its jar from here (" + server.URL + "): it does not match its checksum",
		"cut:1":    "unexpected EOF",
		"down:1":   "502 Bad Gateway",
		"locked:1": "it wants a password; add a <server> with the id here",
		"egg:1":    "cycle: g:egg:1 > g:hen:1 > g:egg:1",
		"escape:1": `(by way of g:escape:1): "g:x:../../../out" is not a valid coordinate`,
		"orphan:1": "its parent g:absent:1",
		"torn:1":   "torn-1.pom",
		"x":        "is not GROUP:ARTIFACT:VERSION",
	} {
		all.Go(func() {
			if got := resolve(t, Options{Settings: settings}, "g:"+library); !strings.Contains(got, want) {
				t.Errorf("%s: got %s, want %s", library, got, want)
			}
		})
	}
	all.Wait()
	check(t, filepath.WalkDir(filepath.Dir(settings), func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && filepath.Ext(path) != ".pom" && path != settings && d.Name() != "tosum-1.jar" {
			err = errors.New("a failure left " + path)
		}
		return err
	}))
}

func TestCredentialsStayWithTheirRepository(t *testing.T) {
	other := newRemote(t, map[string]string{"far:1": "", "near:1": ""})
	claim := tag("repositories", tag("repository", tag("id", "here"), tag("url", other.URL)))
	server := newRemote(t, map[string]string{"near:1": claim + needs("far:1")})
	failed := false
	server.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		switch {
		case password != "s3&cret":
			w.WriteHeader(http.StatusUnauthorized)
		case !failed:
			failed = true
			w.WriteHeader(http.StatusServiceUnavailable)
		case strings.Contains(r.URL.Path, "near-1.jar"):
			http.Redirect(w, r, other.URL+r.URL.Path, http.StatusFound)
		default:
			return false
		}
		return true
	}
	account := func(password string) string {
		return tag("servers", tag("server", tag("id", "here"), tag("username", "ana"), tag("password", password)))
	}
	t.Setenv("PASSWORD", "s3&cret")
	if got := resolve(t, Options{Settings: settingsWith(t, mirrorTo(server.URL), account("\n ${env.PASSWORD} "))}, "g:near:1"); got != "near-1 far-1" {
		t.Errorf("got %s", got)
	}
	for _, r := range other.requests {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s got the password", r.URL)
		}
	}
	for want, content := range map[string]string{
		"refuses the credentials": mirrorTo(server.URL) + account("wrong-cret"),
		"not well-formed":         mirrorTo(server.URL) + account("s3&cret;"),
		"is encrypted":            mirrorTo(server.URL) + account("{cret}"),
		"401":                     mirrorTo(strings.Replace(server.URL, "//", "//ana:cret@", 1)),
	} {
		if got := resolve(t, Options{Settings: settingsWith(t, content)}, "g:near:1"); !strings.Contains(got, want) || strings.Contains(got, "cret") {
			t.Errorf("got %s, want %s and no password", got, want)
		}
	}
}

func TestProxy(t *testing.T) {
	direct, proxy := newRemote(t, nil), newRemote(t, map[string]string{"x:1": ""})
	host, port, _ := strings.Cut(proxy.Listener.Addr().String(), ":")
	settings := settingsWith(t, mirrorTo(direct.URL), tag("proxies", tag("proxy", tag("host", host), tag("port", port))))
	if got := resolve(t, Options{Settings: settings}, "g:x:1"); got != "x-1" || len(direct.requests) > 0 {
		t.Errorf("got %s, with %d direct requests", got, len(direct.requests))
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	server := newRemote(t, map[string]string{"latin:1": tag("name", "J\xf6rg&nbsp;") + needs("marked:\n  1\n"), "marked:1": needs("x:1"), "x:1": ""})
	const latin, marked = "/g/latin/1/latin-1.pom", "/g/marked/1/marked-1.pom"
	server.files[latin] = `<?xml version="1.0" encoding="ISO-8859-1"?>` + server.files[latin]
	server.files[marked] = "\ufeff" + server.files[marked]
	settings := settingsWith(t, "\r\n<!-- mine -->", mirrorTo(" "+server.URL+"/\r\n"))
	text, err := os.ReadFile(settings)
	check(t, err)
	text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	check(t, err)
	check(t, os.WriteFile(settings, text, 0o600))
	if got := resolve(t, Options{Settings: settings}, " g:latin:1\n"); got != "latin-1 marked-1 x-1" {
		t.Errorf("got %s", got)
	}
}
