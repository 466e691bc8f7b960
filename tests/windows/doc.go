// Package windows tests the launcher on Windows, or under Wine, beside that system's HotSpot. It starts no Go tool.
package windows
