package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bromovm/bromo/internal/diag/listing"
	"github.com/bromovm/bromo/internal/runtime/object"
	"github.com/bromovm/bromo/internal/tools/near"
)

// largestClassFile is the limit that the VM has too.
const largestClassFile = 64 << 20

func newClass() *cobra.Command {
	var classPath, home string
	command := &cobra.Command{
		Use:     "class file-or-name",
		Short:   "Print a class file's constant pool and bytecode",
		Example: "  bromoctl class classes/First.class\n  bromoctl class --class-path app.jar com.example.Main\n  bromoctl class java.lang.Object",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			data, err := findClass(args[0], classPath, home)
			if err == nil {
				err = listing.Class(command.OutOrStdout(), data)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return nil
		},
	}
	command.Flags().StringVar(&classPath, "class-path", ".", "the folders and jars in which to look for a name, before the JDK")
	command.Flags().StringVar(&home, "jdk", "", "the JDK's folder (default: JAVA_HOME, else the usual install folders)")
	return command
}

func findClass(name, classPath, home string) ([]byte, error) {
	if strings.HasSuffix(name, ".class") {
		return readClass(os.Open(name))
	}
	internal := strings.ReplaceAll(name, ".", "/")
	for _, entry := range filepath.SplitList(classPath) {
		if data, err := readFromEntry(entry, internal+".class"); !errors.Is(err, fs.ErrNotExist) {
			return data, err
		}
	}
	image, err := openImage(home)
	if err != nil {
		return nil, err
	}
	module, _ := image.ModuleOf(object.PackageOf(internal))
	if data, found, err := image.Read(module, internal+".class"); found || err != nil {
		return data, err
	}
	var names []string
	for _, path := range image.Entries() {
		if class, ok := strings.CutSuffix(path, ".class"); ok {
			names = append(names, strings.ReplaceAll(class, "/", "."))
		}
	}
	return nil, fmt.Errorf("no such class is in %q or in the JDK.%s", classPath, near.Hint(name, names))
}

func readFromEntry(entry, file string) ([]byte, error) {
	if info, err := os.Stat(entry); err != nil || info.IsDir() {
		return readClass(os.Open(filepath.Join(entry, file)))
	}
	jar, err := zip.OpenReader(entry)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", entry, err)
	}
	defer jar.Close()
	return readClass(jar.Open(file))
}

func readClass(file fs.File, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largestClassFile+1))
	if len(data) > largestClassFile {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", largestClassFile>>20)
	}
	return data, err
}
