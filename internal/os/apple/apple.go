// Package apple says whether a build keeps to the rules of Apple's systems. With the tag applerules a build for Linux
// does, so that the paths which macOS takes can be tested: docs/platforms.md lists the rules.
package apple

import "runtime"

// Rules is true on macOS, and in that mode.
const Rules = runtime.GOOS == "darwin" || rehearsed
