// Package program runs a Java program of one source file on Bromo and on HotSpot.
package program

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bromovm/bromo/internal/jdk/javahome"
)

// Program is a compiled class with a main method.
type Program struct {
	// HotSpot is the JDK's own java command.
	HotSpot    string
	ClassPath  string
	home, name string
}

// With compiles a program, and removes it when use returns.
func With(name string, source []byte, use func(Program) error) error {
	return WithLibraries(name, source, nil, use)
}

// WithLibraries is With for a program that needs some jars.
func WithLibraries(name string, source []byte, jars []string, use func(Program) error) error {
	home, err := javahome.Search()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "bromo-benchmark-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	file := filepath.Join(folder, name[strings.LastIndexByte(name, '.')+1:]+".java")
	if err := os.WriteFile(file, source, 0o600); err != nil {
		return err
	}
	classPath := strings.Join(append(jars, folder), string(filepath.ListSeparator))
	if output, err := exec.Command(filepath.Join(home, "bin", "javac"), "-cp", classPath, "-d", folder, file).CombinedOutput(); err != nil {
		return fmt.Errorf("javac: %w\n%s", err, output)
	}
	return use(Program{filepath.Join(home, "bin", "java"), classPath, home, name})
}

// Command runs the program on a VM, which is a command and its options.
func (p Program) Command(vm []string, args ...string) *exec.Cmd {
	cmd := exec.Command(vm[0], slices.Concat(vm[1:], []string{"-cp", p.ClassPath, p.name}, args)...)
	cmd.Env = append(os.Environ(), "JAVA_HOME="+p.home)
	return cmd
}

// Run returns the lines that the program prints.
func (p Program) Run(vm []string, args ...string) ([]string, error) {
	cmd := p.Command(vm, args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n"), nil
}

// Column is a VM to compare.
type Column struct {
	Title string
	VM    []string
}

// Compare prints a table for a program whose lines are a name, a tab and a figure.
func (p Program) Compare(unit string, columns ...Column) error {
	names, rows := []string{unit}, map[string]string{}
	for i, column := range columns {
		lines, err := p.Run(column.VM)
		if err != nil {
			return err
		}
		rows[unit] += fmt.Sprintf("%13s", column.Title)
		for _, line := range lines {
			name, figure, _ := strings.Cut(line, "\t")
			if rows[name] += fmt.Sprintf("%13s", figure); i == 0 {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		fmt.Printf("%-36s%s\n", name, rows[name])
	}
	return nil
}
