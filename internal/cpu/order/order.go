// Package order gives Go's own accesses to the Java heap the orderings that sync/atomic offers only at a higher price.
package order
