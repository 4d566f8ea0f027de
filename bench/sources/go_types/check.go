package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// A struct type as it is written in a file.
type declared struct {
	path       string // of its package
	name       string // within its package
	parameters []string
	syntax     *ast.StructType
	place      token.Position
	typ        *types.Struct
}

var processors = make(chan struct{}, runtime.GOMAXPROCS(0))

func onAProcessor(work func()) {
	processors <- struct{}{}
	work()
	<-processors
}

func (all *program) check() {
	var done sync.WaitGroup
	for _, p := range all.packages {
		done.Add(1)
		go func(p *goPackage) {
			defer done.Done()
			all.checkPackage(p)
		}(p)
	}
	done.Wait()
}

func (all *program) checkPackage(p *goPackage) {
	if p.path == "unsafe" {
		p.types = types.Unsafe
		close(p.checked)
		return
	}
	files, structs := all.parse(p, p.files, &p.errors)
	for _, file := range files {
		p.filePositions = append(p.filePositions, file.Name.Pos())
	}
	if len(p.errors) == 0 {
		p.types, p.errors = all.checkFiles(p, p.path, files, structs, nil, p.rank)
	}
	close(p.checked)
	p.structs = structs
	if p.own && len(p.errors) == 0 {
		all.checkTests(p, files)
	}
}

// Tests see the package with their own files added, while other packages keep the plain one. That
// mix brings errors that `go test` would not, so only those that leave a struct unknown count.
func (all *program) checkTests(p *goPackage, files []*ast.File) {
	tests, inside := all.parse(p, p.tests, &p.testErrors)
	external, outside := all.parse(p, p.externalTests, &p.testErrors)
	if len(p.testErrors) != 0 {
		p.testFile = strings.SplitN(p.testErrors[0], ":", 2)[0]
	}
	for _, each := range outside {
		each.path += "_test"
	}
	if len(inside)+len(outside) == 0 {
		return
	}
	tested, messages := p.types, []string(nil)
	if len(tests) != 0 {
		tested, messages = all.checkFiles(p, p.path, append(tests, files...), inside, nil, len(all.packages))
	}
	if len(outside) != 0 {
		_, more := all.checkFiles(p, p.path+"_test", external, outside, tested, len(all.packages))
		messages = append(messages, more...)
	}
	for _, each := range append(inside, outside...) {
		p.structs = append(p.structs, each)
		if len(p.testErrors) == 0 && (each.typ == nil || !all.sizes.of(each.typ).valid) {
			p.testErrors = append(messages, each.place.String()+": the type of a field is not known")
			p.testFile = each.place.Filename
		}
	}
}

// Gives each of `structs` its type. Only packages that rank below `ranks` are waited for.
func (all *program) checkFiles(p *goPackage, path string, files []*ast.File, structs []*declared,
	tested *types.Package, ranks int) (checked *types.Package, messages []string) {
	imports := map[string]*types.Package{}
	for _, file := range files {
		for _, clause := range file.Imports {
			name, _ := strconv.Unquote(clause.Path.Value)
			if found := all.imported(p, name); found == p {
				imports[name] = tested
			} else if found != nil && found.rank < ranks {
				<-found.checked
				imports[name] = found.types
			}
		}
	}
	config := types.Config{
		IgnoreFuncBodies: len(structs) == 0,
		Sizes:            all.sizes,
		Importer: importer(func(name string) (*types.Package, error) {
			if imports[name] == nil {
				return nil, errors.New("it is missing, or does not compile")
			}
			return imports[name], nil
		}),
		// An import looks unused once a body is dropped; such errors are soft.
		Error: func(err error) {
			if !err.(types.Error).Soft {
				messages = append(messages, err.Error())
			}
		}}
	info := &types.Info{}
	if len(structs) != 0 {
		info.Types = map[ast.Expr]types.TypeAndValue{}
		info.Instances = map[*ast.Ident]types.Instance{}
	}
	onAProcessor(func() { checked, _ = config.Check(path, all.files, files, info) })
	for _, each := range structs {
		each.typ, _ = info.Types[each.syntax].Type.(*types.Struct)
	}
	for _, instance := range info.Instances {
		if named, ok := unalias(instance.Type).(*types.Named); ok && isConcrete(named) {
			p.instances = append(p.instances, named)
		}
	}
	return checked, messages
}

// Its arguments hold no type parameter, as far as their names and elements show.
func isConcrete(typ types.Type) bool {
	switch typ := unalias(typ).(type) {
	case *types.TypeParam:
		return false
	case *types.Named:
		for i := 0; i < typ.TypeArgs().Len(); i++ {
			if !isConcrete(typ.TypeArgs().At(i)) {
				return false
			}
		}
	case interface{ Elem() types.Type }:
		return isConcrete(typ.Elem())
	}
	return true
}

// Drops the body of each function that declares no struct, as checking those is most of the work.
// Beside a generic struct they stay, to show its instances.
func (all *program) parse(p *goPackage, names []string, messages *[]string) (files []*ast.File, structs []*declared) {
	var bodies []*ast.BlockStmt
	onAProcessor(func() {
		for _, name := range names {
			file, err := parser.ParseFile(all.files, name, nil, parser.SkipObjectResolution)
			if err != nil {
				*messages = append(*messages, err.Error())
				continue
			}
			files = append(files, file)
			for _, declaration := range file.Decls {
				before := len(structs)
				if p.own {
					ast.Walk(finder{all: all, from: p, found: &structs}, declaration)
				}
				if function, ok := declaration.(*ast.FuncDecl); ok && function.Body != nil && len(structs) == before {
					bodies = append(bodies, function.Body)
				}
			}
		}
	})
	for _, each := range structs {
		if len(each.parameters) != 0 {
			return files, structs
		}
	}
	for _, body := range bodies { // `for {}` needs no return
		body.List = []ast.Stmt{&ast.ForStmt{For: body.Pos(), Body: &ast.BlockStmt{Lbrace: body.Pos(), Rbrace: body.Pos()}}}
	}
	return files, structs
}

// Finds struct types, and names each by the declarations around it.
type finder struct {
	all   *program
	from  *goPackage
	found *[]*declared
	scope string
	spec  *ast.TypeSpec
}

func (f finder) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.FuncDecl:
		f.scope += node.Name.Name + "."
	case *ast.ValueSpec:
		f.scope += node.Names[0].Name + "."
	case *ast.Field:
		if len(node.Names) != 0 {
			f.scope += node.Names[0].Name + "."
		}
	case *ast.TypeSpec:
		f.scope += node.Name.Name + "."
		f.spec = node
	case *ast.StructType:
		f.add(node)
	}
	return f
}

func (f finder) add(syntax *ast.StructType) {
	each := &declared{path: f.from.path, name: f.scope + "(unnamed)", syntax: syntax, place: f.all.files.Position(syntax.Pos())}
	if f.spec != nil && f.spec.Type == syntax {
		each.name = strings.TrimSuffix(f.scope, ".")
		if f.spec.TypeParams != nil {
			for _, field := range f.spec.TypeParams.List {
				for _, name := range field.Names {
					each.parameters = append(each.parameters, name.Name)
				}
			}
		}
	} else if len(syntax.Fields.List) == 0 {
		return
	}
	// cgo's own declarations have no place in the package's files.
	written := f.all.files.PositionFor(syntax.Pos(), false)
	if filepath.Dir(written.Filename) == f.from.dir {
		each.place = written // a generator's //line comments point at its input
	} else if filepath.Dir(each.place.Filename) != f.from.dir || strings.HasPrefix(filepath.Base(each.place.Filename), "_cgo_") {
		return
	}
	*f.found = append(*f.found, each)
}
