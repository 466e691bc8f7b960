package private

// A file that is too large to check at each start is checked only when it has no seal: an entry of a private folder,
// which says which version of the file was found sound, and in which hour. Any write to the file breaks the seal,
// and damage that the file system does not know of is found within the hour.

import (
	"fmt"
	"os"
	"time"
)

// SealLife is how long a seal lasts at most.
const SealLife = time.Hour

// CheckSealed calls verify, unless the file has a seal at that path.
func CheckSealed(seal string, file *os.File, verify func() error) error {
	info, err := file.Stat()
	if err != nil {
		return verify()
	}
	version := fmt.Sprintf("%x-%x-%x", Touched(file.Name(), info), info.Size(), time.Now().Truncate(SealLife).Unix())
	if readSeal(seal) == version {
		return nil
	}
	if err := verify(); err != nil {
		return err
	}
	_ = os.Remove(seal) // without a new seal, the next run checks again
	_ = writeSeal(seal, version)
	return nil
}
