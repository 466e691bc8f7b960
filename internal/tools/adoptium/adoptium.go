// Package adoptium installs the class library of an Eclipse Temurin JDK, through Adoptium's API.
package adoptium

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/bromovm/bromo/internal/jdk/javahome"
	"github.com/bromovm/bromo/internal/os/download"
)

// MirrorVariable names a server that follows the API in its place.
const MirrorVariable = "BROMO_JDK_MIRROR"

const defaultAPI = "https://api.adoptium.net"

// Platform is named as Go names it.
type Platform struct{ OS, Arch string }

// Host is this machine's platform.
func Host() Platform { return Platform{runtime.GOOS, runtime.GOARCH} }

// ParsePlatform reads one such as linux/amd64.
func ParsePlatform(text string) (Platform, error) {
	m := regexp.MustCompile(`^([a-z0-9]+)/([a-z0-9]+)$`).FindStringSubmatch(text)
	if m == nil {
		return Platform{}, fmt.Errorf("%q is not a platform, such as linux/amd64", text)
	}
	return Platform{m[1], m[2]}, nil
}

func (p Platform) String() string { return p.OS + "/" + p.Arch }

func (p Platform) query() url.Values {
	names := map[string]string{"darwin": "mac", "amd64": "x64", "arm64": "aarch64", "386": "x86"}
	return url.Values{"os": {cmp.Or(names[p.OS], p.OS)}, "architecture": {cmp.Or(names[p.Arch], p.Arch)}, "image_type": {"jdk"}}
}

// Request says what to install.
type Request struct {
	Platform Platform
	// Release, such as jdk-25.0.1+8, is the one to install. If it is empty, that is the latest of a Feature, such as 25.
	Release string
	Feature int
	// Progress hears of the download.
	Progress func(done, total int64)
}

// archive is a package, in the API's words.
type archive struct {
	Name, Link, Checksum string
	Size                 int64
}

// asset is an element of the answer to /assets/latest, or the answer to /assets/release_name.
type asset struct {
	Release  string `json:"release_name"`
	Binary   *binary
	Binaries []binary
}

type binary struct{ Package archive }

var releaseName = regexp.MustCompile(`^jdk-[0-9][0-9A-Za-z.+_-]*$`)

func folderOf(release string, p Platform) string {
	return filepath.Join(javahome.InstallDir(), release+"-"+p.OS+"-"+p.Arch)
}

// Installed lists the JDKs that Install has put in place for a platform.
func Installed(p Platform) (homes []string) {
	entries, _ := os.ReadDir(javahome.InstallDir()) // there may be none
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, "jdk-") && strings.HasSuffix(name, "-"+p.OS+"-"+p.Arch) {
			homes = append(homes, filepath.Join(javahome.InstallDir(), name))
		}
	}
	return homes
}

// ReleaseOf returns the name by which Adoptium knows a JDK, or "" for another vendor's.
func ReleaseOf(home string) string {
	release, _ := javahome.Release(home) // one that cannot be read has no name
	if version, ok := strings.CutPrefix(release["IMPLEMENTOR_VERSION"], "Temurin-"); ok {
		return "jdk-" + version
	}
	return ""
}

// Install returns the folder of a JDK, which appears whole or not at all. It downloads nothing if that is there.
func Install(ctx context.Context, r Request) (home string, err error) {
	if javahome.InstallDir() == "" {
		return "", errors.New("there is no folder to install a JDK in: set HOME or XDG_DATA_HOME")
	}
	what := cmp.Or(r.Release, fmt.Sprint("JDK ", r.Feature)) + " for " + r.Platform.String()
	api, err := url.Parse(cmp.Or(strings.TrimSpace(os.Getenv(MirrorVariable)), defaultAPI))
	if err != nil || api.Host == "" {
		return "", fmt.Errorf("%s is not a URL", MirrorVariable)
	}
	release, found, err := look(ctx, api, r)
	if err == nil {
		home = folderOf(release, r.Platform)
	}
	if err == nil && !javahome.Exists(home) {
		err = fetch(ctx, api, found, home, r.Progress)
	}
	if err != nil {
		return "", fmt.Errorf("cannot install %s from %s://%s: %w", what, api.Scheme, api.Host, err)
	}
	return home, nil
}

var errNone = errors.New("it has no such release")

func look(ctx context.Context, api *url.URL, r Request) (release string, _ archive, err error) {
	assets, query := make([]asset, 1), r.Platform.query()
	at, into := api.JoinPath("v3/assets/release_name/eclipse", r.Release), any(&assets[0])
	if r.Release == "" {
		query.Set("vendor", "eclipse")
		at, into = api.JoinPath("v3/assets/latest", fmt.Sprint(r.Feature), "hotspot"), &assets
	} else if !releaseName.MatchString(r.Release) {
		return "", archive{}, errNone
	}
	at.RawQuery = query.Encode()
	err = download.Retry(ctx, func() error {
		body, _, err := download.Get(ctx, http.DefaultClient, at.String())
		if err != nil {
			return err
		}
		defer body.Close()
		if err := json.NewDecoder(io.LimitReader(body, 16<<20)).Decode(into); err != nil {
			return fmt.Errorf("its answer does not follow Adoptium's API: %w", err)
		}
		return nil
	})
	if err != nil && !errors.Is(err, download.Status(http.StatusNotFound)) {
		return "", archive{}, err
	}
	for _, a := range assets {
		if a.Binary != nil {
			a.Binaries = append(a.Binaries, *a.Binary)
		}
		if len(a.Binaries) > 0 && releaseName.MatchString(a.Release) {
			return a.Release, a.Binaries[0].Package, nil
		}
	}
	return "", archive{}, errNone
}

func fetch(ctx context.Context, api *url.URL, a archive, home string, progress func(done, total int64)) error {
	link, err := api.Parse(a.Link)
	if err != nil {
		return fmt.Errorf("%s has no valid link", a.Name)
	}
	if err := os.MkdirAll(filepath.Dir(home), 0o777); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(home), ".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	saved, unpacked := filepath.Join(work, "archive"), filepath.Join(work, "home")
	err = download.Retry(ctx, func() error { return save(ctx, link.String(), a, saved, progress) })
	if err == nil {
		err = unpack(saved, strings.HasSuffix(a.Name, ".zip"), unpacked)
	}
	if err == nil && !javahome.Exists(unpacked) {
		err = errors.New("it holds no class library")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.Name, err)
	}
	if err := os.Rename(unpacked, home); err != nil && !javahome.Exists(home) { // another run may have been quicker
		return err
	}
	return nil
}

func save(ctx context.Context, link string, a archive, path string, progress func(done, total int64)) error {
	body, _, err := download.Get(ctx, http.DefaultClient, link)
	if err != nil {
		return err
	}
	defer body.Close()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	sum, done := sha256.New(), int64(0)
	_, err = io.Copy(io.MultiWriter(file, sum, download.Counter(func(n int) {
		done += int64(n)
		progress(done, a.Size)
	})), body)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if actual := hex.EncodeToString(sum.Sum(nil)); !strings.EqualFold(actual, a.Checksum) {
		return fmt.Errorf("it does not match its checksum: its SHA-256 is %s, and the API says %q", actual, a.Checksum)
	}
	return nil
}
