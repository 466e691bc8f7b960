package classfile

// code checks the structure of a Code attribute.
func (k *checker) code(r reader, arguments int) {
	code := readCode(&r)
	switch {
	case r.short:
		k.fail("Code segment has wrong length")
	case arguments > int(code.MaxLocals):
		k.fail("Arguments can't fit into locals")
	case len(code.Bytes) == 0 || len(code.Bytes) > MaxCodeSize:
		k.fail("Invalid method Code length %d", len(code.Bytes))
	}
	for i := range code.Handlers.Len() {
		switch h := code.Handlers.At(i); {
		case h.Start >= h.End || int(h.End) > len(code.Bytes):
			k.fail("Illegal exception table range")
		case int(h.Target) >= len(code.Bytes):
			k.fail("Illegal exception table handler")
		case h.Catch != 0 && k.Pool.Tag(h.Catch) != TagClass:
			k.fail("Catch type in exception table has bad constant type")
		}
	}
	variables, generics := make([]localVariable, 0, 16), []localVariable(nil)
	k.attributes(code.Attributes, onCode, "Invalid code attribute name index %d", func(name string, r reader) {
		switch name {
		case "LineNumberTable":
			k.lineNumbers(r, &code)
		case "LocalVariableTable":
			variables = k.localVariables(variables, name, r, &code)
		case "LocalVariableTypeTable":
			generics = k.localVariables(generics, name, r, &code)
		}
	})
	skipAttributes(&r)
	if !r.done() {
		k.fail("Code segment has wrong length")
	}
	if k.Major >= Java5 && len(variables) > 0 {
		k.matchVariables(variables, generics)
	}
}

func (k *checker) lineNumbers(r reader, code *Code) {
	for n := r.u2(); n > 0 && !r.short; n-- {
		if start, _ := r.u2(), r.u2(); int(start) >= len(code.Bytes) {
			k.fail("Invalid pc in LineNumberTable")
		}
	}
	k.consumed("LineNumberTable", &r)
}

// localVariables checks either table of local variables, and appends its entries to list.
func (k *checker) localVariables(list []localVariable, table string, r reader, code *Code) []localVariable {
	const entrySize = 10
	if count := int(r.u2()); r.short || count*entrySize != r.left() {
		k.fail("%s has wrong length", table)
	}
	for r.left() > 0 && k.err == nil {
		v := readLocalVariable(&r)
		switch {
		case int(v.start) >= len(code.Bytes):
			k.fail("Invalid start_pc %d in %s", v.start, table)
		case int(v.start)+int(v.length) > len(code.Bytes):
			k.fail("Invalid length %d in %s", v.length, table)
		case k.Pool.Tag(v.name) != TagUTF8:
			k.fail("Name index %d in %s has bad constant type", v.name, table)
		case k.Pool.Tag(v.descriptor) != TagUTF8:
			k.fail("Signature index %d in %s has bad constant type", v.descriptor, table)
		}
		k.fieldName(v.name)
		slots := 1
		if table == "LocalVariableTable" {
			k.fieldDescriptor(v.name, v.descriptor)
			slots = KindOf(k.Pool.UTF8(v.descriptor)).Slots()
		}
		if int(v.slot)+slots > int(code.MaxLocals) {
			k.fail("Invalid index %d in %s", v.slot, table)
		}
		v.descriptor = 0 // the rest identifies a variable
		list = append(list, v)
	}
	return list
}

// matchVariables checks that variables are distinct, and that each generic signature belongs to one.
func (k *checker) matchVariables(variables, generics []localVariable) {
	hasGeneric := make(map[localVariable]bool, len(variables))
	for _, v := range variables {
		if _, ok := hasGeneric[v]; ok {
			k.fail("Duplicated LocalVariableTable attribute entry '%s'", k.Pool.UTF8(v.name))
		}
		hasGeneric[v] = false
	}
	for _, v := range generics {
		switch taken, ok := hasGeneric[v]; {
		case !ok:
			k.fail("LVTT entry for '%s' does not match any LVT entry", k.Pool.UTF8(v.name))
		case taken:
			k.fail("Duplicated LocalVariableTypeTable attribute entry '%s'", k.Pool.UTF8(v.name))
		}
		hasGeneric[v] = true
	}
}
