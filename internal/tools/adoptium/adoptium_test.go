package adoptium

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bromovm/bromo/internal/jdk/javahome"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tarOf makes a file of each name, or a link where the name has an arrow.
func tarOf(t *testing.T, names ...string) []byte {
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	w := tar.NewWriter(packed)
	for _, name := range names {
		header := &tar.Header{Name: name}
		if link, target, ok := strings.Cut(name, " -> "); ok {
			header = &tar.Header{Name: link, Linkname: target, Typeflag: tar.TypeSymlink}
		}
		check(t, w.WriteHeader(header))
	}
	check(t, errors.Join(w.Close(), packed.Close()))
	return data.Bytes()
}

// serve answers as the published API does, for one platform, with an archive and the checksum of some content.
func serve(t *testing.T, query, name string, archive, summed []byte) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv(MirrorVariable, server.URL)
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	binary := fmt.Sprintf(`{"image_type": "jdk", "package": {"name": %q, "link": %q, "checksum": "%x", "size": %d}}`,
		name, server.URL+"/download", sha256.Sum256(summed), len(archive))
	mux.HandleFunc("/download", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	mux.HandleFunc("/v3/assets/latest/25/hotspot", func(w http.ResponseWriter, r *http.Request) {
		if q := r.URL.Query(); q.Get("os")+" "+q.Get("architecture") != query {
			fmt.Fprint(w, "[]")
			return
		}
		fmt.Fprintf(w, `[{"binary": %s, "release_name": "jdk-25.0.1+8"}]`, binary)
	})
	mux.HandleFunc("/v3/assets/release_name/eclipse/jdk-25+36", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"binaries": [%s], "release_name": "jdk-25+36"}`, binary)
	})
}

func install(t *testing.T, p Platform, release string) (string, error) {
	return Install(t.Context(), Request{Platform: p, Release: release, Feature: 25, Progress: func(int64, int64) {}})
}

func filesIn(t *testing.T, dir string) string {
	var names []string
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return strings.Join(names, " ")
}

func TestInstall(t *testing.T) {
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	check(t, errors.Join(w.AddFS(fstest.MapFS{"jdk/release": {}, "jdk/lib/modules": {}, "jdk/bin/jvm.dll": {}}), w.Close()))
	for _, c := range []struct {
		platform                     Platform
		release, query, name, folder string
		archive                      []byte
		want                         string
	}{
		{Platform{"linux", "amd64"}, "", "linux x64", "a.tar.gz", "jdk-25.0.1+8-linux-amd64",
			tarOf(t, "jdk/release", "jdk/lib/modules", "jdk/bin/java", "jdk/lib/libjava.so", "jdk/legal/b/L -> ../a/L", "jdk/legal/a/L"),
			"legal/a/L legal/b/L lib/modules release"},
		{Platform{"darwin", "arm64"}, "", "mac aarch64", "a.tar.gz", "jdk-25.0.1+8-darwin-arm64",
			tarOf(t, "jdk/Contents/Home/release", "jdk/Contents/Home/lib/modules"), "lib/modules release"},
		{Platform{"windows", "amd64"}, "jdk-25+36", "", "a.zip", "jdk-25+36-windows-amd64", zipped.Bytes(), "lib/modules release"},
	} {
		serve(t, c.query, c.name, c.archive, c.archive)
		home, err := install(t, c.platform, c.release)
		check(t, err)
		if got := filesIn(t, home); got != c.want || filepath.Base(home) != c.folder || len(Installed(c.platform)) != 1 {
			t.Errorf("%s holds %s", home, got)
		}
	}
}

func TestBadArchivesLeaveNothing(t *testing.T) {
	with := func(name string) []byte { return tarOf(t, "jdk/release", "jdk/lib/modules", name) }
	refused := func(p Platform, want string) {
		t.Helper()
		if _, err := install(t, p, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if left := filesIn(t, os.Getenv("XDG_DATA_HOME")); left != "" {
			t.Errorf("%s has %s", javahome.InstallDir(), left)
		}
	}
	linux := Platform{"linux", "amd64"}
	for want, archive := range map[string][]byte{
		`a.tar.gz: its entry "jdk/lib/../../../out" leads outside`: with("jdk/lib/../../../out"),
		`its link "jdk/lib/x" leads outside`:                       with("jdk/lib/x -> ../../../out"),
		"holds no class library":                                   tarOf(t, "jdk/release"),
		"invalid header":                                           []byte("<html>Please log in</html>"),
	} {
		serve(t, "linux x64", "a.tar.gz", archive, archive)
		refused(linux, want)
	}
	serve(t, "linux x64", "a.tar.gz", with("jdk/NOTICE"), nil)
	refused(linux, "does not match its checksum")
	refused(Platform{"plan9", "386"}, "no such release")
}
