//go:build applerules

package apple

const rehearsed = true
