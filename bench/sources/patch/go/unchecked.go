// Code that the type checker does not see can reach a struct only through a name.

package main

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

type reached struct {
	t       types.Type
	inField bool
}

type uncheckedCode struct {
	*uses
	names map[string][]types.Type // by ".Exported" or "folder.unexported"
	seen  map[reached]bool
}

func (c *uncheckedCode) addNames(pkg *listed) {
	for name, object := range pkg.info.Defs {
		if object != nil && name.Name != "_" && (object.Parent() == nil || object.Parent() == pkg.types.Scope()) {
			key := "." + name.Name
			if !name.IsExported() {
				key = pkg.dir + key
			}
			c.names[key] = append(c.names[key], object.Type())
		}
	}
}

// Holds what code can do with a `t` without another name: write its literal, call it, implement it
// for another system, or give it to fmt or an encoder.
func (c *uncheckedCode) reach(t types.Type, inField bool, why use) {
	if c.seen[reached{t, inField}] {
		return
	}
	c.seen[reached{t, inField}] = true
	var next []types.Type
	if named, ok := unalias(t).(*types.Named); ok {
		for i := 0; i < named.TypeArgs().Len(); i++ {
			next = append(next, named.TypeArgs().At(i))
		}
	}
	switch inner := t.Underlying().(type) {
	case *types.Struct:
		c.of(inner).hold(why.Place, why.What)
		for _, field := range fieldsOf(inner) {
			if _, pointer := field.Type().Underlying().(*types.Pointer); !pointer || field.Exported() || field.Embedded() {
				c.reach(field.Type(), true, why)
			}
		}
	case *types.Map:
		next = append(next, inner.Key(), inner.Elem())
	case interface{ Elem() types.Type }:
		next = append(next, inner.Elem())
	case *types.Signature:
		for _, list := range []*types.Tuple{inner.Params(), inner.Results()} {
			for i := 0; !inField && i < list.Len(); i++ {
				next = append(next, list.At(i).Type())
			}
		}
	case *types.Interface:
		if !inField && inner.NumMethods() == 0 {
			next = append(next, c.widened.all...)
		}
	}
	for _, each := range next {
		c.reach(each, inField, why)
	}
}

// The files are only tokenised, because they need not parse. `dir` is their package's folder, or empty.
func (c *uncheckedCode) holdNamed(dir, why string, files ...string) {
	for _, name := range files {
		text, _ := os.ReadFile(name)
		var tokens scanner.Scanner
		tokens.Init(c.files.AddFile(name, -1, len(text)), text, nil, 0)
		for at, kind, word := tokens.Scan(); kind != token.EOF; at, kind, word = tokens.Scan() {
			if kind != token.IDENT {
				continue
			}
			for _, key := range []string{"." + word, dir + "." + word} {
				for _, t := range c.names[key] {
					c.reach(t, false, use{c.place(at), why})
				}
			}
		}
	}
}

func goFilesIn(dir string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, each := range entries {
		if filepath.Ext(each.Name()) == ".go" {
			files = append(files, filepath.Join(dir, each.Name()))
		}
	}
	return files
}

// Whether the file is of another package than `pkg`, or is a second program.
func standsApart(name string, pkg *listed) bool {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
	if err != nil {
		return false
	}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv == nil && function.Name.Name == "main" {
			return pkg.types.Scope().Lookup("main") != nil || file.Name.Name != pkg.name
		}
	}
	return strings.TrimSuffix(file.Name.Name, "_test") != strings.TrimSuffix(pkg.name, "_test")
}

// A file is read alone if its package fails or leaves it out. The rest of the package, and its
// importers, may still use it.
func (c *uncheckedCode) holdAroundLoneFile(pkg *listed) {
	const why = "this file may use it, and does not compile together with it"
	for _, name := range goFilesIn(pkg.dir) {
		if c.texts[name] == nil && !standsApart(name, pkg) {
			c.holdNamed(pkg.dir, why, name)
		}
	}
	for _, name := range c.Others {
		if pkg.name != "main" && filepath.Dir(name) != pkg.dir {
			c.holdNamed("", why, name)
		}
	}
}

func (u *uses) importsOwn(name string) bool {
	file, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
	for i := 0; file != nil && i < len(file.Imports); i++ {
		if path, _ := strconv.Unquote(file.Imports[i].Path.Value); u.ownPaths[path] {
			return true
		}
	}
	return false
}

// Files for other systems, and packages with errors, have no types to go by.
func (u *uses) holdForUnchecked() {
	c := &uncheckedCode{u, map[string][]types.Type{}, map[reached]bool{}}
	for _, pkg := range u.own {
		c.addNames(pkg)
	}
	for _, pkg := range u.own {
		c.holdNamed(pkg.dir, "a file that this build leaves out may use it", pkg.ignored...)
		if len(pkg.cgo) != 0 {
			c.holdNamed(pkg.dir, "a package that uses cgo may use it", pkg.sources()...)
		} else if pkg.problem != nil {
			c.holdNamed(pkg.dir, "a package that does not compile may use it: "+pkg.problem.Error(), pkg.files...)
		}
		if pkg.path == "command-line-arguments" {
			c.holdAroundLoneFile(pkg)
		}
	}
	for _, name := range u.Others {
		if u.texts[name] == nil && u.importsOwn(name) {
			c.holdNamed("", "a package outside this build may use it", name)
		}
	}
	for _, d := range u.all {
		if d.pkg.problem != nil && len(d.pkg.cgo) == 0 {
			d.hold(d.Place, "its package does not compile: "+d.pkg.problem.Error())
		}
		for _, name := range d.pkg.others {
			if strings.EqualFold(filepath.Ext(name), ".s") {
				d.hold(place{filepath.Join(d.pkg.dir, name), 1}, "its package has assembly, which may count on its offsets")
			}
		}
	}
}

// go:linkname shares a function or a variable with code that has its own copy of the types.
func (u *uses) holdForLinkedNames(file *ast.File) {
	const what = "it is shared with code that is linked in by name"
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok && function.Body == nil {
			u.show(u.typeOf(function.Name), reflected, function, what)
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if parts := strings.Fields(comment.Text); len(parts) > 1 && parts[0] == "//go:linkname" {
				if object := u.pkg.types.Scope().Lookup(parts[1]); object != nil {
					u.show(object.Type(), reflected, comment, what)
				}
			}
		}
	}
}
