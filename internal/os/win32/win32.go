// Package win32 has the calls of Windows that package windows lacks, and the conventions that all of them share.
package win32
