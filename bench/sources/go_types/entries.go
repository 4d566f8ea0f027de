package main

import (
	"debug/dwarf"
	"go/token"
	"go/types"
	"reflect"
	"strings"
)

// Describes types as Go's linker does.
type dwarfWriter struct {
	program   *program
	labels    map[string]string       // how the listed packages are named, by path
	byField   map[token.Pos]*declared // by its first field, which instances and tests' copies share
	entries   map[interface{}]*entry
	asked     types.Type // an instance that must be found under its own name
	all       []*entry
	undefined []func()
}

func newDwarfWriter(all *program) *dwarfWriter {
	w := &dwarfWriter{program: all, labels: map[string]string{}, byField: map[token.Pos]*declared{},
		entries: map[interface{}]*entry{}}
	namesakes := map[string]int{}
	for _, p := range all.own {
		namesakes[p.name]++
		for _, each := range p.structs {
			if each.typ != nil && each.typ.NumFields() != 0 {
				w.byField[each.typ.Field(0).Pos()] = each
			}
		}
	}
	for _, p := range all.packages {
		// Outside a module, a package's path is its folder on this machine.
		if w.labels[p.path] = p.path; strings.HasPrefix(p.path, "_/") || p.own && namesakes[p.name] == 1 {
			w.labels[p.path] = p.name
		}
	}
	for _, p := range all.own {
		w.labels[p.path+"_test"] = strings.TrimSuffix(w.labels[p.path], "_test") + "_test"
	}
	return w
}

func (w *dwarfWriter) spell(typ types.Type) string {
	name := types.TypeString(typ, func(p *types.Package) string { return w.labels[p.Path()] })
	if _, named := typ.(interface{ Obj() *types.TypeName }); named {
		return strings.ReplaceAll(name, ", ", ",")
	}
	return name
}

// Parameters on which the layout depends are given with what stands in for them.
func (w *dwarfWriter) nameOf(each *declared) string {
	parameters := append([]string(nil), each.parameters...)
	for _, parameter := range w.program.sizes.of(each.typ).parameters {
		given := parameter.Obj().Name() + "=" + w.spell(standIn(parameter))
		if index := parameter.Index(); index >= 0 && index < len(each.parameters) {
			parameters[index] = given
		} else {
			parameters = append(parameters, given)
		}
	}
	name := w.labels[each.path] + "." + each.name
	if len(parameters) == 0 {
		return name
	}
	return name + "[" + strings.Join(parameters, ",") + "]"
}

// The entry is filled in later, as types refer to themselves through slices.
func (w *dwarfWriter) once(key interface{}, define func() entry) *entry {
	if w.entries[key] == nil {
		fresh := &entry{}
		w.entries[key] = fresh
		w.all = append(w.all, fresh)
		w.undefined = append(w.undefined, func() { *fresh = define() })
	}
	return w.entries[key]
}

func (w *dwarfWriter) addDeclared(each *declared) *entry {
	return w.once(each, func() entry { return w.record(w.nameOf(each), reflect.Struct, fieldsOf(each.typ), each) })
}

// `type B A` and `type B = A` lead to A, as a typedef does in C. Only such a typedef has a file.
func (w *dwarfWriter) addOtherName(object *types.TypeName, inner *types.Struct) {
	name := w.labels[object.Pkg().Path()] + "." + object.Name()
	var target *entry
	switch origin := w.byField[inner.Field(0).Pos()]; {
	case origin == nil && len(w.program.sizes.of(inner).parameters) == 0:
		target = w.entryOf(object.Type())
	case origin == nil || len(w.program.sizes.of(origin.typ).parameters) != 0:
		return // an instance's layout is not that of its declaration
	case origin.path == object.Pkg().Path() && origin.name == object.Name():
		return
	default:
		target = w.addDeclared(origin)
	}
	file := w.program.files.PositionFor(object.Pos(), false).Filename
	w.once(object, func() entry {
		typedef := alias(name, target)
		typedef.attributes = append(typedef.attributes, attribute{dwarf.AttrDeclFile, file})
		return typedef
	})
}

// An instance of a generic alias keeps the alias's name.
func (w *dwarfWriter) addAsked(instance types.Type) {
	w.asked = instance
	w.once(instance, func() entry { return w.define(unalias(instance), w.spell(instance)) })
}

func (w *dwarfWriter) entryOf(typ types.Type) *entry {
	typ = unalias(typ)
	if parameter, ok := typ.(*types.TypeParam); ok {
		return w.once(typ, func() entry { return alias(w.spell(typ), w.entryOf(standIn(parameter))) })
	}
	return w.once(typ, func() entry { return w.define(typ, w.spell(typ)) })
}

func alias(name string, target *entry) entry {
	return entry{tag: dwarf.TagTypedef, attributes: []attribute{{dwarf.AttrName, name}, {dwarf.AttrType, target}}}
}

func (w *dwarfWriter) define(typ types.Type, name string) entry {
	field := func(name string, typ types.Type) *types.Var {
		return types.NewField(token.NoPos, nil, name, typ, false)
	}
	length, address := types.Typ[types.Int], types.Typ[types.UnsafePointer]
	switch inner := typ.Underlying().(type) {
	case *types.Struct:
		return w.defineStruct(typ, inner, name)
	case *types.Array:
		return entry{tag: dwarf.TagArrayType,
			attributes: []attribute{{dwarf.AttrName, name}, {dwarf.AttrType, w.entryOf(inner.Elem())}},
			children:   []entry{{tag: dwarf.TagSubrangeType, attributes: []attribute{{dwarf.AttrCount, inner.Len()}}}}}
	case *types.Slice:
		var first types.Type = address
		if w.program.sizes.of(inner.Elem()).valid {
			first = elements{inner.Elem()}
		}
		return w.record(name, reflect.Slice, []*types.Var{field("array", first), field("len", length), field("cap", length)}, nil)
	case *types.Interface:
		return w.record(name, reflect.Interface, []*types.Var{field("tab", address), field("data", address)}, nil)
	case elements:
		return entry{tag: dwarf.TagPointerType, attributes: []attribute{{dwarf.AttrType, w.entryOf(inner.of)}}}
	case *types.Basic:
		if inner.Kind() == types.String {
			return w.record(name, reflect.String, []*types.Var{field("str", elements{types.Typ[types.Uint8]}), field("len", length)}, nil)
		}
		if inner.Kind() != types.UnsafePointer {
			return w.number(inner, name)
		}
	}
	return entry{tag: dwarf.TagPointerType, attributes: []attribute{{dwarf.AttrName, name}}}
}

// The pointer in a slice or string: the only one whose target is described.
type elements struct{ of types.Type }

func (e elements) Underlying() types.Type { return e }
func (e elements) String() string         { return "elements" }

func (w *dwarfWriter) defineStruct(typ types.Type, inner *types.Struct, name string) entry {
	var origin *declared
	if inner.NumFields() != 0 {
		origin = w.byField[inner.Field(0).Pos()]
	}
	named, _ := typ.(*types.Named)
	if origin != nil && (w.asked == nil || !types.Identical(typ, w.asked)) && len(w.program.sizes.of(origin.typ).parameters) == 0 {
		return alias(name, w.addDeclared(origin))
	}
	if named == nil || len(w.program.sizes.of(inner).parameters) != 0 {
		origin = nil
	}
	record := w.record(name, reflect.Struct, fieldsOf(inner), origin)
	if named != nil && isAlign64(named) {
		record.attributes = append(record.attributes, attribute{dwarf.AttrAlignment, int64(8)})
	}
	return record
}

func (w *dwarfWriter) number(typ *types.Basic, name string) entry {
	encoding := int64(0x05) // DW_ATE_signed
	for info, other := range map[types.BasicInfo]int64{types.IsBoolean: 0x02, types.IsComplex: 0x03, types.IsFloat: 0x04, types.IsUnsigned: 0x07} {
		if typ.Info()&info != 0 {
			encoding = other
		}
	}
	// go/types and reflect number the kinds of numbers alike.
	return entry{tag: dwarf.TagBaseType, attributes: []attribute{{dwarf.AttrName, name},
		{dwarf.AttrByteSize, w.program.sizes.of(typ).size}, {dwarf.AttrEncoding, encoding}, {goKind, int64(typ.Kind())}}}
}

func (w *dwarfWriter) record(name string, kind reflect.Kind, fields []*types.Var, origin *declared) entry {
	whole, offsets := w.program.sizes.layOut(fields, 0)
	record := entry{tag: dwarf.TagStructType,
		attributes: []attribute{{dwarf.AttrName, name}, {dwarf.AttrByteSize, whole.size}, {goKind, int64(kind)}}}
	if origin != nil {
		record.attributes = append(record.attributes,
			attribute{dwarf.AttrDeclFile, origin.place.Filename}, attribute{dwarf.AttrDeclLine, int64(origin.place.Line)})
	}
	for i, field := range fields {
		record.children = append(record.children, entry{tag: dwarf.TagMember, attributes: []attribute{
			{dwarf.AttrName, field.Name()}, {dwarf.AttrType, w.entryOf(field.Type())},
			{dwarf.AttrDataMemberLoc, offsets[i]}, {goEmbedded, field.Embedded()}}})
	}
	return record
}
