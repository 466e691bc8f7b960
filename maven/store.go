package maven

import (
	"context"
	"crypto"
	_ "crypto/md5"  // for the hashes of checksums
	_ "crypto/sha1" // likewise
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bromovm/bromo/internal/os/download"
	"github.com/bromovm/bromo/internal/os/whole"
)

const parallelDownloads = 8

// store is the local repository, which fills itself from the others.
type store struct {
	root       string
	offline    bool
	settings   *settings
	configured []*repository
	transport  http.RoundTripper
	turns      chan struct{} // holds a value for each download

	mu       sync.Mutex
	options  Options
	progress Progress
}

func newStore(s *settings, system map[string]string, o Options) *store {
	st := &store{root: string(s.LocalRepository), offline: o.Offline || isTrue(s.Offline), settings: s, transport: newTransport(s),
		turns: make(chan struct{}, parallelDownloads), options: o}
	st.root, _ = filepath.Abs(st.root) // it fails only without a working directory
	seen := map[string]bool{}
	for _, d := range s.repositories(system) {
		if id := strings.TrimSpace(d.ID); !seen[id] {
			seen[id], st.configured = true, merged(st.configured, s.reach(d, false))
		}
	}
	return st
}

// with adds a repository that a POM declares, unless it takes the name of Maven Central.
func (s *store) with(list []*repository, d declaredRepository) []*repository {
	if strings.TrimSpace(d.ID) == "central" {
		return list
	}
	return merged(list, s.settings.reach(d, true))
}

// merged adds a repository to a list that it does not change. Several may have one mirror, which serves what any of them does.
func merged(list []*repository, r *repository) []*repository {
	i := slices.IndexFunc(list, func(other *repository) bool { return other.url.String() == r.url.String() })
	if i < 0 {
		return append(slices.Clip(list), r)
	}
	wider := *list[i]
	wider.releases, wider.snapshots = wider.releases || r.releases, wider.snapshots || r.snapshots
	return slices.Concat(list[:i], []*repository{&wider}, list[i+1:])
}

func (s *store) report(change func(*Progress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.progress)
	if s.options.Progress != nil {
		s.options.Progress(s.progress)
	}
}

func (s *store) warn(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.options.Warn != nil {
		s.options.Warn(fmt.Sprintf(format, args...))
	}
}

func (s *store) local(path string) string { return filepath.Join(s.root, filepath.FromSlash(path)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// file returns the local path of a file, which it takes from the first repository that has it.
func (s *store) file(ctx context.Context, c Coordinate, extension string, from []*repository) (string, error) {
	if err := c.check(); err != nil {
		return "", err
	}
	local := s.local(c.path(c.Version, extension))
	if exists(local) && (!isSnapshot(c.Version) || s.offline || isFresh(local)) {
		return local, nil
	}
	if s.offline {
		return "", fmt.Errorf("its %s is %w in %s, and Maven is offline", extension, ErrNotFound, s.root)
	}
	var searched []string
	var failure error
	for _, r := range from {
		if !r.serves(c.Version) {
			continue
		}
		err := s.copy(ctx, r, c.path(s.buildOf(ctx, r, c), extension), local)
		switch {
		case err == nil:
			return local, nil
		case errors.Is(err, ErrNotFound) || r.declared != "" && ctx.Err() == nil && !errors.Is(err, errChecksum): // many that POMs name are long gone
			searched = append(searched, r.String())
		case failure == nil:
			failure = fmt.Errorf("cannot get its %s from %s: %w", extension, r, err)
		}
	}
	switch {
	case exists(local):
		return local, nil
	case failure != nil:
		return "", failure
	case searched == nil:
		return "", fmt.Errorf("its %s is %w: no repository has such versions", extension, ErrNotFound)
	default:
		return "", fmt.Errorf("its %s is %w in %s", extension, ErrNotFound, strings.Join(searched, " or "))
	}
}

// optionalFile is file for one that may well not exist, which it remembers. Then the path is empty.
func (s *store) optionalFile(ctx context.Context, c Coordinate, extension string, from []*repository) (string, error) {
	if err := c.check(); err != nil {
		return "", err
	}
	local := s.local(c.path(c.Version, extension))
	if note := local + ".absent"; exists(note) && !exists(local) && !isSnapshot(c.Version) {
		return "", nil
	}
	path, err := s.file(ctx, c, extension, from)
	if !errors.Is(err, ErrNotFound) {
		return path, err
	}
	if !s.offline {
		_ = os.WriteFile(local+".absent", nil, 0o666) // without the note, the next run asks again
	}
	return "", nil
}

var errChecksum = errors.New("it does not match its checksum")

// copy downloads a file whole, or not at all.
func (s *store) copy(ctx context.Context, r *repository, remote, local string) error {
	if r.unusable != nil {
		return r.unusable
	}
	s.report(func(p *Progress) { p.Files++ })
	defer s.report(func(p *Progress) { p.FilesDone++ })
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return download.Retry(ctx, func() error {
		body, size, err := r.open(ctx, s.transport, remote)
		if err != nil {
			return err
		}
		defer body.Close()
		s.report(func(p *Progress) { p.Bytes += size })
		if err := os.MkdirAll(filepath.Dir(local), 0o777); err != nil {
			return err
		}
		return whole.Write(local, 0o666, func(file *os.File) error {
			counter := download.Counter(func(n int) { s.report(func(p *Progress) { p.BytesDone += int64(n) }) })
			if _, err := io.Copy(io.MultiWriter(file, counter), body); err != nil {
				return err
			}
			return s.verify(ctx, r, remote, file)
		})
	})
}

// verify uses the first checksum that the repository has. Every repository has SHA-1, so that is asked for first.
func (s *store) verify(ctx context.Context, r *repository, remote string, file *os.File) error {
	for _, algorithm := range []crypto.Hash{crypto.SHA1, crypto.SHA256, crypto.SHA512, crypto.MD5} {
		body, _, err := r.open(ctx, s.transport, remote+"."+strings.ToLower(strings.ReplaceAll(algorithm.String(), "-", "")))
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		text, err := io.ReadAll(io.LimitReader(body, 4096))
		if err = errors.Join(err, body.Close()); err != nil {
			return err
		}
		sum := algorithm.New()
		if _, err := io.Copy(sum, io.NewSectionReader(file, 0, 1<<62)); err != nil {
			return err
		}
		// The sum may stand before or after the file's name.
		published := regexp.MustCompile(fmt.Sprintf(`\b[0-9a-f]{%d}\b`, 2*algorithm.Size())).FindString(strings.ToLower(string(text)))
		if actual := hex.EncodeToString(sum.Sum(nil)); actual != published {
			return download.Transient(fmt.Errorf("%w: its %v is %s, and the repository says %q", errChecksum, algorithm, actual, published))
		}
		return nil
	}
	s.warn("%s has no checksum for %s", r, remote)
	return nil
}
