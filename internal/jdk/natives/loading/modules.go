package loading

import (
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/runtime/object"
)

func registerModules(r *binding.Registry) {
	const module, text = "Ljava/lang/Module;", "Ljava/lang/String;"
	c := r.Class("java/lang/Module")
	c.Bind("defineModule0", "("+module+"Z"+text+text+"[Ljava/lang/Object;)V", binding.Proc5(defineModule))
	c.Bind("addReads0", "("+module+module+")V", binding.Proc2(func(e *binding.Env, from, to object.Handle) error {
		e.Loaders.AddReads(e.Loaders.ModuleOf(from.Get()), e.Loaders.ModuleOf(to.Get()))
		return nil
	}))
	c.Bind("addExports0", "("+module+text+module+")V", binding.Proc3(export))
	c.Bind("addExportsToAll0", "("+module+text+")V", binding.Proc2(func(e *binding.Env, from, pkg object.Handle) error {
		return export(e, from, pkg, object.Handle{})
	}))
	c.Bind("addExportsToAllUnnamed0", "("+module+text+")V", binding.Proc2(func(e *binding.Env, from, pkg object.Handle) error {
		return e.Loaders.ExportToUnnamed(e.Loaders.ModuleOf(from.Get()), internalName(pkg))
	}))
}

func defineModule(e *binding.Env, module object.Handle, open bool, version, _, names object.Handle) error {
	var packages []string
	for i := 0; !names.IsNull() && i < int(names.Get().Length()); i++ {
		packages = append(packages, internalName(e.Handle(names.Get().Element(i))))
	}
	return e.Loaders.DefineModule(module.Get(), open, version.Text(), packages)
}

func export(e *binding.Env, from, pkg, to object.Handle) error {
	return e.Loaders.Export(e.Loaders.ModuleOf(from.Get()), internalName(pkg), e.Loaders.ModuleOf(to.Get()))
}
