package maven

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bromovm/bromo/internal/os/download"
)

// repository is one as it is reached: through its mirror, if it has one.
type repository struct {
	id                  string
	url                 *url.URL // with no user in it
	releases, snapshots bool
	credentials         http.Header
	unusable            error
	// declared is the URL that a POM gave, and empty for a repository of the settings.
	declared string
}

func (r *repository) String() string { return fmt.Sprintf("%s (%s)", r.id, r.url) }

func (r *repository) serves(version string) bool {
	if isSnapshot(version) {
		return r.snapshots
	}
	return r.releases
}

func isSnapshot(version string) bool { return strings.HasSuffix(version, "-SNAPSHOT") }

// reach applies the settings to a repository. One that a POM declares gets no credentials, unless the settings mirror it:
// any POM could claim the name of a server.
func (s *settings) reach(d declaredRepository, fromPOM bool) *repository {
	r := &repository{id: strings.TrimSpace(d.ID), releases: !isFalse(d.Releases), snapshots: !isFalse(d.Snapshots)}
	r.locate(d.URL)
	if fromPOM {
		r.declared = r.url.String()
	}
	m := s.mirrorOf(r.id, r.url)
	switch {
	case m != nil && isTrue(m.Blocked):
		r.unusable = fmt.Errorf("the mirror %s blocks it", m.ID)
	case m != nil:
		r.id = string(m.ID)
		r.locate(string(m.URL))
	case fromPOM && r.url.Scheme != "https" && (r.url.Scheme != "http" || isExternal(r.url)):
		r.unusable = errors.New("a POM may name only a repository with HTTPS")
	}
	if i := slices.IndexFunc(s.Servers, func(s server) bool { return string(s.ID) == r.id }); i >= 0 && (m != nil || !fromPOM) {
		r.authorize(s.Servers[i])
	}
	return r
}

func (r *repository) locate(address string) {
	at, err := url.Parse(strings.TrimSpace(address))
	r.credentials, r.unusable = http.Header{}, nil
	if err != nil || !slices.Contains([]string{"http", "https", "file"}, at.Scheme) {
		at, r.unusable = new(url.URL), errors.New("its URL is not one of HTTP or of a file") // the text may hold a password
	}
	if password, _ := at.User.Password(); at.User != nil {
		(&http.Request{Header: r.credentials}).SetBasicAuth(at.User.Username(), password)
	}
	at.User, r.url = nil, at
}

func (r *repository) authorize(s server) {
	if strings.HasPrefix(string(s.Password), "{") && strings.HasSuffix(string(s.Password), "}") {
		r.unusable = errors.New("its password in the settings is encrypted; give it as ${env.NAME}")
	}
	if s.Username != "" {
		(&http.Request{Header: r.credentials}).SetBasicAuth(string(s.Username), string(s.Password))
	}
	for _, h := range s.Headers {
		r.credentials.Set(string(h.Name), string(h.Value))
	}
}

// authorizer adds a repository's credentials to each request that goes to its own origin, and so to none that a redirect
// leads elsewhere.
type authorizer struct {
	*repository
	next http.RoundTripper
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == a.url.Scheme && request.URL.Host == a.url.Host {
		request = request.Clone(request.Context())
		for name, values := range a.credentials {
			request.Header[name] = values
		}
	}
	return a.next.RoundTrip(request)
}

func newTransport(s *settings) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.ResponseHeaderTimeout = parallelDownloads, time.Minute
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		if through, configured := s.proxyFor(request.URL); configured {
			return through, nil
		}
		return http.ProxyFromEnvironment(request)
	}
	return transport
}

// open returns a file's content, and its size if that is known.
func (r *repository) open(ctx context.Context, transport http.RoundTripper, path string) (io.ReadCloser, int64, error) {
	if r.url.Scheme == "file" {
		file, err := os.Open(filepath.Join(r.url.Path, path))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, 0, ErrNotFound
		}
		return file, 0, err
	}
	body, size, err := download.Get(ctx, &http.Client{Transport: authorizer{r, transport}}, r.url.JoinPath(path).String())
	switch status, _ := errors.AsType[download.Status](err); status {
	case http.StatusNotFound, http.StatusGone:
		err = ErrNotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		if len(r.credentials) == 0 {
			err = fmt.Errorf("%w: it wants a password; add a <server> with the id %s to settings.xml", err, r.id)
		} else {
			err = fmt.Errorf("%w: it refuses the credentials of the <server> %s in settings.xml", err, r.id)
		}
	}
	return body, size, err
}
