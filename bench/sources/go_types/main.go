// Writes the struct types of Go packages as debug information, from the type checker alone. A
// linked program would hold only the types that its code reaches, and no places.
//
// Arguments: the output file, a generic type's instance or "", the go command, the number of its
// flags, those flags, and the patterns. What was not read goes to standard output, as JSON.
package main

import (
	"encoding/json"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"runtime/debug"
	"strconv"
	"strings"
)

type unread struct{ Package, Path, Errors string }

type report struct {
	Unread  []unread
	LeftOut []string
}

func main() {
	debug.SetGCPercent(400)
	output, instance := os.Args[1], os.Args[2]
	count, _ := strconv.Atoi(os.Args[4])
	tool := goTool{os.Args[3], os.Args[5 : 5+count]}
	patterns := os.Args[5+count:]
	program := load(tool, patterns)
	program.check()

	writer := newDwarfWriter(program)
	failures := []unread{}
	for _, p := range program.own {
		if len(p.errors) != 0 {
			failures = append(failures, unread{p.path, p.dir, strings.Join(p.errors, "\n")})
			continue
		}
		if len(p.testErrors) != 0 {
			failures = append(failures, unread{p.path + "'s tests", p.testFile, strings.Join(p.testErrors, "\n")})
		}
		for _, each := range p.structs {
			if each.typ != nil && program.sizes.of(each.typ).valid {
				writer.addDeclared(each)
			}
		}
		for _, each := range p.instances {
			if program.sizes.of(each).valid {
				writer.entryOf(each)
			}
		}
		if p.types != nil {
			addForLookup(writer, p, instance)
		}
	}
	exitOn(os.WriteFile(output, writer.elfFile(), 0o600))
	exitOn(json.NewEncoder(os.Stdout).Encode(report{failures, program.leftOut(patterns)}))
}

// Types that have no struct of their own in the package's files: cgo's, those that are declared as
// another type, and the instance.
func addForLookup(writer *dwarfWriter, p *goPackage, instance string) {
	scope := p.types.Scope()
	fromC := map[types.Type]types.Type{}
	for _, name := range scope.Names() {
		if typ := scope.Lookup(name).Type(); strings.HasPrefix(name, "_Ctype_struct") {
			writer.entryOf(typ)
			fromC[typ.Underlying()] = typ
		}
	}
	// `type Mirror C.struct_s` is named below the C type, which marks it as a mirror.
	for _, name := range scope.Names() {
		object, isType := scope.Lookup(name).(*types.TypeName)
		if !isType || strings.HasPrefix(name, "_Ctype_") {
			continue
		}
		if inner, ok := object.Type().Underlying().(*types.Struct); ok && fromC[inner] != nil {
			label := writer.spell(fromC[inner]) + "." + name
			writer.once(object, func() entry { return writer.record(label, reflect.Struct, fieldsOf(inner), nil) })
		} else if ok && inner.NumFields() != 0 && writer.program.sizes.of(inner).valid {
			writer.addOtherName(object, inner)
		}
	}
	if instance == "" {
		return
	}
	instance = strings.ReplaceAll(instance, p.types.Name()+".", "")
	// A file's scope holds its imports, which the arguments may need.
	for _, position := range append(p.filePositions, token.NoPos) {
		found, err := types.Eval(writer.program.files, p.types, position, instance)
		if err == nil && found.IsType() && writer.program.sizes.of(found.Type).valid {
			writer.addAsked(found.Type)
			return
		}
	}
}
