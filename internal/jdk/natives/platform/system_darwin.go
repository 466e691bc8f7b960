package platform

import (
	"github.com/bromovm/bromo/internal/exec/binding"
)

const systemName, nameOfAMD64, fixedEncoding = "Mac OS X", "x86_64", "UTF-8"

func registerContainers(*binding.Registry) {}
