package classfile

// Check applies the format checks of JVMS 4.8. Its errors are of type [*Error].
func (c *Class) Check() error {
	if !grammar(c.Major).binaryName(c.Name()) {
		return formatError("Invalid this class index %d in constant pool in class file %s", c.This, c.nameInErrors())
	}
	return nil
}
