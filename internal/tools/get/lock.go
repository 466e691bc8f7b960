package get

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bromovm/bromo/internal/startup/bundle"
)

// LockName is the file that pins what a package was made from.
const LockName = "bromo.lock"

const lockFormat = 1

// lock is the content of that file. People commit it, so every later version must read this format.
type lock struct {
	Format    int       `json:"format"`
	Libraries []string  `json:"libraries"`    // as they were asked for
	JDK       lockedJDK `json:"jdk,omitzero"` // for bundle.FirstPlatform
	// OtherJDKs are by platform.
	OtherJDKs map[string]lockedJDK `json:"otherJDKs,omitempty"`
	Artifacts []lockedArtifact     `json:"artifacts"` // in the order of the class path
}

type lockedJDK struct {
	Version string `json:"version"`
	// Release is Adoptium's name for it, if it is theirs.
	Release string `json:"release,omitempty"`
	SHA256  string `json:"sha256"` // of lib/modules
}

func (l *lock) jdkFor(platform string) lockedJDK {
	if platform == bundle.FirstPlatform {
		return l.JDK
	}
	return l.OtherJDKs[platform]
}

func (l *lock) setJDK(platform string, jdk lockedJDK) {
	switch {
	case platform == bundle.FirstPlatform:
		l.JDK = jdk
	case l.OtherJDKs == nil:
		l.OtherJDKs = map[string]lockedJDK{platform: jdk}
	default:
		l.OtherJDKs[platform] = jdk
	}
}

type lockedArtifact struct {
	Coordinate string `json:"coordinate"`
	SHA256     string `json:"sha256"`
	// SourcesSHA256 is that of the sources jar, if the bindings have read one.
	SourcesSHA256 string   `json:"sourcesSHA256,omitempty"`
	Direct        bool     `json:"direct,omitempty"` // it was asked for
	Licenses      []string `json:"licenses,omitempty"`
	Repositories  []string `json:"repositories,omitempty"` // beyond those of the settings
}

// readLock returns an empty lock if there is no file.
func readLock(path string) (l lock, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return l, err
	}
	err = json.Unmarshal(data, &l)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	switch {
	case bytes.Contains(data, []byte("\n<<<<<<< ")):
		return l, fmt.Errorf("%s has a merge conflict: keep one side, or make it anew with --update", path)
	case err != nil:
		return l, fmt.Errorf("%s is damaged (%w): restore it, or make it anew with --update", path, err)
	case l.Format != lockFormat:
		return l, fmt.Errorf("%s has format %d, and this Bromo reads %d", path, l.Format, lockFormat)
	}
	return l, nil
}

func (l lock) bytes() []byte {
	data, _ := json.MarshalIndent(l, "", "  ") // it has only strings
	return append(data, '\n')
}

func sumOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// pin records a file's sum, or checks it against the one that is recorded.
func pin(recorded *string, what, path string) error {
	actual, err := sumOf(path)
	if err != nil {
		return err
	}
	if *recorded != "" && *recorded != actual {
		return fmt.Errorf("%s does not match %s: %s has the SHA-256 %s, not %s; delete it to download it again, or accept it with --update",
			what, LockName, path, actual, *recorded)
	}
	*recorded = actual
	return nil
}
