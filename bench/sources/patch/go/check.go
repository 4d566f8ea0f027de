package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

type listed struct {
	*goPackage
	syntax  []*ast.File
	info    *types.Info
	problem error
}

type project struct {
	request
	files    *token.FileSet
	sizes    *gcSizes
	parsed   map[string]*ast.File
	texts    map[string][]byte
	packages map[string]*goPackage
	own      []*listed
	ownPaths map[string]bool
}

// A file is parsed once, so a struct has one position in all the variants of its package. One with
// a syntax error gives no tree, as the positions in it may lie outside the text.
func (p *project) parse(file string) (*ast.File, error) {
	if real, err := filepath.EvalSymlinks(file); err == nil {
		file = real
	}
	if syntax := p.parsed[file]; syntax != nil {
		return syntax, nil
	}
	read := file
	if patched, ok := p.Overlay[file]; ok {
		read = patched
	}
	text, err := os.ReadFile(read)
	if err != nil {
		return nil, err
	}
	p.texts[file] = text
	syntax, err := parser.ParseFile(p.files, file, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	p.parsed[file] = syntax
	return syntax, nil
}

// The user's own text, in place of what cgo makes of it.
func (pkg *listed) sources() (files []string) {
	if !pkg.own || len(pkg.cgo) == 0 {
		return pkg.files
	}
	for _, file := range pkg.files {
		if filepath.Dir(file) == pkg.dir {
			files = append(files, file)
		}
	}
	return append(files, pkg.cgo...)
}

// `go list` gives each package after those that it imports.
func (p *project) check(pkg *listed) {
	note := func(err error) {
		if pkg.problem == nil {
			pkg.problem = err
		}
	}
	if len(pkg.errors) != 0 {
		note(errors.New(pkg.errors[0]))
	}
	for _, name := range pkg.sources() {
		syntax, err := p.parse(name)
		note(err)
		if syntax != nil {
			pkg.syntax = append(pkg.syntax, syntax)
		}
	}
	config := types.Config{
		IgnoreFuncBodies: !pkg.own, FakeImportC: true, Error: note, Sizes: p.sizes,
		Importer: importer(func(path string) (*types.Package, error) {
			if mapped, ok := pkg.vendored[path]; ok {
				path = mapped
			}
			if path == "unsafe" {
				return types.Unsafe, nil
			}
			if found := p.packages[path]; found != nil && found.types != nil && len(found.errors) == 0 {
				return found.types, nil
			}
			pkg.errors = append(pkg.errors, path+" is missing, or does not compile")
			return nil, errors.New("it is missing, or does not compile")
		}),
	}
	if pkg.own {
		pkg.info = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		}
	}
	pkg.types, _ = config.Check(plainPath(pkg.path), p.files, pkg.syntax, pkg.info)
	// go/types says nothing of a call through a type that is unknown, so its importers fail too.
	if pkg.own && pkg.problem != nil && len(pkg.cgo) == 0 {
		pkg.errors = append(pkg.errors, pkg.problem.Error())
	}
}

// Without the " [x.test]" of a package that is built for a test.
func plainPath(path string) string {
	plain, _, _ := strings.Cut(path, " [")
	return plain
}

// Each package is checked again for each test that changes it, as `go test` compiles it, because a
// use is only seen where every type is known.
func checkProject(asked request) *project {
	all := &program{packages: map[string]*goPackage{}}
	all.list(goTool{asked.Go, append(asked.Flags, "-test")}, asked.Patterns, true)
	p := &project{request: asked, files: token.NewFileSet(), parsed: map[string]*ast.File{}, texts: map[string][]byte{},
		packages: all.packages, sizes: newGcSizes(all.arch), ownPaths: map[string]bool{}}
	ranked := make([]*listed, len(all.packages))
	for _, pkg := range all.packages {
		ranked[pkg.rank] = &listed{goPackage: pkg}
		p.ownPaths[plainPath(pkg.path)] = p.ownPaths[plainPath(pkg.path)] || pkg.own
	}
	for _, pkg := range ranked {
		if pkg.name == "main" && strings.HasSuffix(pkg.path, ".test") {
			continue // go writes this one
		}
		pkg.own = p.ownPaths[plainPath(pkg.path)]
		p.check(pkg)
		if pkg.own {
			p.own = append(p.own, pkg)
		}
	}
	return p
}
