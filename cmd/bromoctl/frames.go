package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/exec/binding"
	"github.com/bromovm/bromo/internal/tools/debug"
	"github.com/bromovm/bromo/internal/vm/cmdline"
)

func newFrames() *cobra.Command {
	var options debug.Options
	var at, page string
	command := &cobra.Command{
		Use:   "frames --at place [flags] -- java-command-line",
		Short: "Run a program up to some place, and draw its stack slot by slot",
		Example: "  bromoctl frames --at First.add -- -cp classes First\n" +
			"  bromoctl frames --at First.main:3 --step 20 --html steps.html -- -cp classes First\n" +
			"  bromoctl frames --at newarray -- -jar app.jar",
		RunE: func(command *cobra.Command, args []string) error {
			_, words, err := splitAtDash(command, args, 0)
			if err != nil {
				return err
			}
			if options.Steps < 0 || options.Steps > debug.MaxSteps || options.Skip < 0 {
				return fmt.Errorf("--step must be from 0 to %d, and --skip must not be negative", debug.MaxSteps)
			}
			if options.At, err = debug.ParseTarget(at); err != nil {
				return err
			}
			return drawFrames(command, words, options, page)
		},
	}
	flags := command.Flags()
	flags.StringVar(&at, "at", "", "where to stop: Class.method, Class.method(descriptor), either with :bci, or a runtime routine")
	flags.IntVar(&options.Skip, "skip", 0, "let this many arrivals pass")
	flags.BoolVar(&options.Compiled, "compiled", false, "stop only in compiled code")
	flags.IntVar(&options.Steps, "step", 0, "follow this many bytecodes from there")
	flags.StringVar(&page, "html", "", "write a page that steps forward and back, in place of the text")
	cobra.CheckErr(command.MarkFlagRequired("at"))
	return command
}

func drawFrames(command *cobra.Command, words []string, options debug.Options, page string) (err error) {
	p, err := newProgram(command, words, func(o *cmdline.Options) {
		o.Diagnostics.Steppable = true
		if options.At.IsAllocation() { // under stress there are no allocation buffers
			o.GCStress = cmp.Or(o.GCStress, math.MaxInt)
		}
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.Close()) }()
	session := debug.Attach(p.VM, options)
	if err := p.run(command.Context(), func(e *binding.Env) { session.Arm(e.Thread) }); err != nil && !errors.Is(err, debug.ErrDone) {
		return err
	}
	steps, err := session.Result()
	if err != nil {
		return err
	}
	if len(steps) <= options.Steps {
		defer command.PrintErrf("The program ended after %d of the %d steps.\n", len(steps)-1, options.Steps)
	}
	if page == "" {
		return debug.WriteText(command.OutOrStdout(), steps)
	}
	var html bytes.Buffer
	if err := session.WritePage(&html, steps); err != nil {
		return err
	}
	return os.WriteFile(page, html.Bytes(), 0o666)
}
