package maven

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// metadata is a repository's list of an artifact's versions, or of the builds of a snapshot.
type metadata struct {
	Versions    []string `xml:"versioning>versions>version"`
	Timestamp   string   `xml:"versioning>snapshot>timestamp"`
	BuildNumber string   `xml:"versioning>snapshot>buildNumber"`
}

// isFresh reports whether a file that can change need not be asked for again. Maven asks once a day.
func isFresh(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < 24*time.Hour
}

// metadata reads that of a folder. If the repository cannot be reached, an old copy will do.
func (s *store) metadata(ctx context.Context, r *repository, folder string) (m metadata, err error) {
	local := s.local(path.Join(folder, fmt.Sprintf("maven-metadata-%08x.xml", crc32.ChecksumIEEE([]byte(r.url.String())))))
	if !s.offline && !isFresh(local) {
		if err = s.copy(ctx, r, folder+"/maven-metadata.xml", local); err != nil && !exists(local) {
			return m, err
		}
	}
	data, err := os.ReadFile(local)
	if err != nil {
		return m, ErrNotFound
	}
	return m, decodeXML(data, &m)
}

// buildOf is what stands for the version in the name of a repository's file: for a snapshot, its latest build.
func (s *store) buildOf(ctx context.Context, r *repository, c Coordinate) string {
	if !isSnapshot(c.Version) {
		return c.Version
	}
	m, _ := s.metadata(ctx, r, c.folder()+"/"+c.Version) // without it, the file has the plain name, or its download tells why
	build := strings.TrimSuffix(c.Version, "SNAPSHOT") + strings.TrimSpace(m.Timestamp) + "-" + strings.TrimSpace(m.BuildNumber)
	if m.Timestamp == "" || c.at(build).check() != nil {
		return c.Version
	}
	return build
}

// versions lists those of an artifact, the highest first.
func (s *store) versions(ctx context.Context, c Coordinate, from []*repository) (all []string, err error) {
	if err := c.at("0").check(); err != nil {
		return nil, err
	}
	for _, r := range from {
		m, err := s.metadata(ctx, r, c.folder())
		if err != nil && !errors.Is(err, ErrNotFound) && r.declared == "" {
			return nil, fmt.Errorf("cannot get its versions from %s: %w", r, err)
		}
		for _, version := range m.Versions {
			if version = strings.TrimSpace(version); r.serves(version) {
				all = append(all, version)
			}
		}
	}
	installed, _ := os.ReadDir(s.local(c.folder())) // there may be none
	for _, entry := range installed {
		if version := entry.Name(); exists(s.local(Coordinate{c.Group, c.Artifact, version, ""}.path(version, "pom"))) {
			all = append(all, version)
		}
	}
	slices.SortFunc(all, func(a, b string) int { return compareVersions(b, a) })
	return slices.Compact(all), nil
}
