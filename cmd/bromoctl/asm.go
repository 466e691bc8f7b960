package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/diag/asm"
	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/exec/interp"
	"github.com/bromovm/bromo/internal/format/bytecode"
	"github.com/bromovm/bromo/internal/runtime/compiled"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/tools/debug"
	"github.com/bromovm/bromo/internal/tools/near"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

func newAsm() *cobra.Command {
	return &cobra.Command{
		Use:   "asm [name] [-- java-command-line]",
		Short: "Print the machine code of a stub, a method entry, a bytecode's template or a compiled method",
		Long: "Prints generated machine code, with names for its offsets and targets. Without a name, it lists the stubs and templates.\n" +
			"For Class.method it runs the program, and prints the last code that the compiler made.",
		Example: "  bromoctl asm call-stub\n  bromoctl asm entry-plain\n  bromoctl asm iadd\n  bromoctl asm First.add -- -Xcomp -cp classes First",
		RunE: func(command *cobra.Command, args []string) (err error) {
			names, words, err := splitAtDash(command, args, 1)
			if err != nil {
				return err
			}
			// The program must not end before the compiler has come to its method.
			p, err := newProgram(command, words, func(o *cmdline.Options) { o.Compiler.Foreground = true })
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, p.Close()) }()
			generated, base := p.Code()
			code, name := asm.Code{Base: base, Stubs: generated.Stubs, Interpreter: generated.Interpreter}, strings.Join(names, "")
			var listings []asm.Listing
			isMethod := strings.Contains(name, ".") && findStartUpCode(code, name) == nil
			switch {
			case name == "":
				_, err = fmt.Fprintln(command.OutOrStdout(), strings.Join(symbolNames(code), "\n"))
				return err
			case isMethod:
				listings, err = findCompiledCode(command, p, code, name)
			default:
				if listings = findStartUpCode(code, name); listings == nil {
					err = fmt.Errorf("there is no stub, template or bytecode %q.%s", name, near.Hint(name, append(symbolNames(code), mnemonics()...)))
				}
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "; %s\n", asm.Legend(!isMethod))
			for _, l := range listings {
				fmt.Fprintf(command.OutOrStdout(), "\n%s", l)
			}
			return nil
		},
	}
}

func symbolNames(code asm.Code) (names []string) {
	for _, symbol := range code.Stubs.Symbols.All() {
		names = append(names, symbol.Name)
	}
	return slices.Compact(names)
}

func mnemonics() (names []string) {
	for op := range bytecode.Op(bytecode.OpCount) {
		names = append(names, op.String())
	}
	return names
}

// findStartUpCode takes a bytecode's mnemonic, or a symbol with any punctuation in place of its own.
func findStartUpCode(code asm.Code, name string) (listings []asm.Listing) {
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	names := slices.DeleteFunc(symbolNames(code), func(symbol string) bool { return !slices.Equal(words(symbol), words(name)) })
	if op := slices.Index(mnemonics(), strings.ToLower(name)); op >= 0 {
		names = interp.TemplatesOf(bytecode.Op(op))
	}
	for _, name := range names {
		listings = append(listings, code.Named(name)...)
	}
	return listings
}

// findCompiledCode lists the code as it is installed, because it may be freed before the program ends.
func findCompiledCode(command *cobra.Command, p *program, code asm.Code, name string) ([]asm.Listing, error) {
	target, err := debug.ParseTarget(name)
	if err != nil {
		return nil, err
	}
	generated, _ := p.Code()
	if generated.Broker == nil {
		return nil, errors.New("under -Xint nothing is compiled")
	}
	var mu sync.Mutex
	latest := map[string]asm.Listing{}
	p.Events().Compiled.Add(func(blob *compiled.Blob) {
		mu.Lock()
		defer mu.Unlock()
		if blob.Method.Get().Is(object.Watched) {
			l := code.Blob(blob)
			latest[l.Name] = l
		}
	})
	debug.Watch(p.VM, target)
	if err := p.run(command.Context(), func(*binding.Env) {}); err != nil {
		return nil, err
	}
	mu.Lock()
	defer mu.Unlock()
	if len(latest) == 0 {
		return nil, target.Missed("was never compiled on its own: try -Xcomp, or -XX:CompileCommand=dontinline," + name)
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b asm.Listing) int { return strings.Compare(a.Name, b.Name) }), nil
}
