//go:build !darwin && !windows

package machine

import (
	"context"
	"os"
)

func findAccount(db Database, column int, key string) (_ Account, found bool) {
	local, _ := os.ReadFile("/etc/" + string(db)) // a bare container has none
	if a, found := accountIn(string(local), column, key); found {
		return a, true
	}
	return accountIn(AskNameService(context.Background(), string(db), string(db), key), column, key)
}
