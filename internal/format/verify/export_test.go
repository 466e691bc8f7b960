package verify

import "github.com/bromovm/bromo/internal/format/classfile"

// Infer verifies a class of any version as if it had no stack maps.
func Infer(c *classfile.Class, env Environment) error { return newVerifier(c, env, true).methods() }
