// Lists packages. This file and sizes.go are also part of the program in patch/go.

package main

import (
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type goTool struct {
	program string
	flags   []string
}

// In older versions of Go, a package that does not build fails the command, yet all are listed.
func (tool goTool) run(arguments ...string) (output, messages string) {
	command := exec.Command(tool.program, arguments...)
	var out, errs strings.Builder
	command.Stdout, command.Stderr = &out, &errs
	err := command.Run()
	output, messages = out.String(), strings.TrimSpace(errs.String())
	if output == "" && messages != "" {
		err = errors.New(messages)
	} else if output != "" && command.ProcessState.Exited() {
		err = nil
	}
	exitOn(err)
	return output, messages
}

type goPackage struct {
	path, name, dir             string
	own                         bool
	files, tests, externalTests []string
	ignored, cgo                []string
	others                      []string // assembly, and what else but Go the build leaves out
	testImports                 []string
	vendored                    map[string]string
	rank                        int // its imports rank lower, unless they form a cycle

	checked       chan struct{} // closed when `types` is set
	types         *types.Package
	filePositions []token.Pos
	structs       []*declared
	instances     []*types.Named
	errors        []string
	testErrors    []string
	testFile      string // where the first of those is
}

type program struct {
	files    *token.FileSet
	packages map[string]*goPackage
	own      []*goPackage
	arch     string
	sizes    *gcSizes
}

// `go list -json` would also work out which packages are stale, which takes most of its time.
const listing = "{{.ImportPath}}\x1f{{.Name}}\x1f{{.Dir}}\x1f{{.DepOnly}}\x1f" +
	"{{join .CompiledGoFiles \"\\n\"}}\x1f{{join .TestGoFiles \"\\n\"}}\x1f{{join .XTestGoFiles \"\\n\"}}\x1f" +
	"{{join .TestImports \"\\n\"}}\n{{join .XTestImports \"\\n\"}}\x1f" +
	"{{range $from, $to := .ImportMap}}{{$from}}\n{{$to}}\n{{end}}\x1f{{with .Error}}{{.}}{{end}}\x1f" +
	"{{context.GOARCH}}\x1f{{join .IgnoredGoFiles \"\\n\"}}\x1f{{join .CgoFiles \"\\n\"}}\x1f" +
	"{{join .SFiles \"\\n\"}}\n{{join .IgnoredOtherFiles \"\\n\"}}\x1f{{join .GoFiles \"\\n\"}}\x1e"

func lines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
}

func filesIn(dir, names string) (files []string) {
	for _, name := range lines(names) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		if extension := filepath.Ext(name); extension == ".go" || extension == "" { // cgo's have none
			files = append(files, name)
		}
	}
	return files
}

// Adds the packages and all that they import, each after its imports.
func (all *program) list(tool goTool, patterns []string, own bool) {
	arguments := append([]string{"list", "-e", "-deps", "-compiled", "-f", listing}, tool.flags...)
	output, messages := tool.run(append(append(arguments, "--"), patterns...)...)
	for _, record := range strings.Split(output, "\x1e\n") {
		field := strings.Split(record, "\x1f")
		if len(field) != 15 || all.packages[field[0]] != nil {
			continue
		}
		dir := field[2]
		p := &goPackage{path: field[0], name: field[1], dir: dir, own: own && field[3] == "false",
			files: filesIn(dir, field[4]), tests: filesIn(dir, field[5]), externalTests: filesIn(dir, field[6]),
			testImports: lines(field[7]), vendored: map[string]string{}, errors: lines(field[9]),
			ignored: filesIn(dir, field[11]), cgo: filesIn(dir, field[12]), others: lines(field[13]),
			rank: len(all.packages), checked: make(chan struct{})}
		// Go compiles no file of a package that imports, at any depth, one that is missing or broken.
		if len(p.files) == 0 {
			p.files = filesIn(dir, field[14])
			if len(p.cgo) != 0 && len(p.errors) == 0 {
				p.errors = lines("cgo failed, or an import is missing or does not compile\n" + messages)
			}
		}
		for pairs := lines(field[8]); len(pairs) > 1; pairs = pairs[2:] {
			p.vendored[pairs[0]] = pairs[1]
		}
		all.packages[p.path] = p
		all.arch = field[10]
		if p.own {
			all.own = append(all.own, p)
		}
	}
}

// `go list -test` would repeat a package for each test that imports it at any depth.
func load(tool goTool, patterns []string) *program {
	all := &program{files: token.NewFileSet(), packages: map[string]*goPackage{}}
	all.list(tool, patterns, true)
	var missing []string
	for _, p := range all.own {
		for _, path := range p.testImports {
			if all.packages[path] == nil {
				missing = append(missing, path)
			}
		}
	}
	if len(missing) != 0 {
		all.list(tool, missing, false)
	}
	all.sizes = newGcSizes(all.arch)
	return all
}

// What an import in `from` stands for; nil if it was not found.
func (all *program) imported(from *goPackage, path string) *goPackage {
	for _, candidate := range []string{from.vendored[path], path, "vendor/" + path, "cmd/vendor/" + path} {
		if found := all.packages[candidate]; found != nil {
			return found
		}
	}
	return nil
}

type importer func(path string) (*types.Package, error)

func (find importer) Import(path string) (*types.Package, error) { return find(path) }

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
