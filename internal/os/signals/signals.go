// Package signals holds what belongs to the whole process, and not to one VM: its signals.
package signals
