package program

import (
	"context"
	"strings"

	"github.com/bromovm/bromo/maven"
)

// Libraries fetches the jars that a source file names in its first line, after "// maven:".
func Libraries(source []byte) ([]string, error) {
	resolver, err := maven.Open(maven.Options{})
	if err != nil {
		return nil, err
	}
	header, _, _ := strings.Cut(string(source), "\n")
	artifacts, err := resolver.Resolve(context.Background(), strings.Fields(strings.TrimPrefix(header, "// maven:"))...)
	return maven.ClassPath(artifacts), err
}
