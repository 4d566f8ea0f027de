package main

import (
	"go/types"
	"sync"
)

// The compiler's sizes. Those of go/types left out tail padding before Go 1.22.
type gcSizes struct {
	word  int64
	known sync.Map // *types.Struct to extent
}

type extent struct {
	size, align int64
	valid       bool
	parameters  []*types.TypeParam // those that it depends on
}

func newGcSizes(arch string) *gcSizes {
	if sizes := types.SizesFor("gc", arch); sizes != nil {
		return &gcSizes{word: sizes.Sizeof(types.Typ[types.Uintptr])}
	}
	return &gcSizes{word: 8}
}

func roundUp(value, step int64) int64 { return (value + step - 1) / step * step }

// A type that the parameter may be: the first that its constraint lists, or else an interface.
func standIn(parameter *types.TypeParam) types.Type {
	if term := firstTerm(parameter.Constraint()); term != nil {
		return term
	}
	return parameter.Constraint()
}

func firstTerm(constraint types.Type) types.Type {
	switch listed := constraint.Underlying().(type) {
	case *types.Union:
		return firstTerm(listed.Term(0).Type())
	case *types.Interface:
		for i := 0; i < listed.NumEmbeddeds(); i++ {
			if term := firstTerm(listed.EmbeddedType(i)); term != nil {
				return term
			}
		}
		return nil
	}
	return constraint
}

// The compiler knows this type by its name.
func isAlign64(named *types.Named) bool {
	object := named.Obj()
	if object.Name() != "align64" {
		return false
	}
	path := object.Pkg().Path()
	return path == "sync/atomic" || path == "runtime/internal/atomic" || path == "internal/runtime/atomic"
}

// As types.Unalias, which Go 1.18 lacks.
func unalias(typ types.Type) types.Type {
	if alias, ok := typ.(interface{ Rhs() types.Type }); ok {
		return unalias(alias.Rhs())
	}
	return typ
}

func (sizes *gcSizes) of(typ types.Type) extent { return sizes.within(typ, 0) }

// A type that holds itself ends at the limit on nesting.
func (sizes *gcSizes) within(typ types.Type, depth int) extent {
	if typ = unalias(typ); depth > 2000 || typ.Underlying() == nil {
		return extent{align: 1}
	}
	words := func(count int64) extent { return extent{size: count * sizes.word, align: sizes.word, valid: true} }
	if parameter, ok := typ.(*types.TypeParam); ok {
		found := sizes.within(standIn(parameter), depth+1)
		found.parameters = []*types.TypeParam{parameter}
		return found
	}
	if named, ok := typ.(*types.Named); ok && isAlign64(named) {
		return extent{align: 8, valid: true}
	}
	switch typ := typ.Underlying().(type) {
	case *types.Basic:
		standard := &types.StdSizes{WordSize: sizes.word, MaxAlign: sizes.word}
		if typ.Kind() == types.Invalid || typ.Info()&types.IsUntyped != 0 {
			return extent{align: 1}
		}
		return extent{size: standard.Sizeof(typ), align: standard.Alignof(typ), valid: true}
	case *types.Array:
		element := sizes.within(typ.Elem(), depth+1)
		element.size *= typ.Len()
		element.valid = element.valid && typ.Len() >= 0
		return element
	case *types.Struct:
		if known, ok := sizes.known.Load(typ); ok {
			return known.(extent)
		}
		whole, _ := sizes.layOut(fieldsOf(typ), depth+1)
		sizes.known.Store(typ, whole)
		return whole
	case *types.Slice:
		return words(3)
	case *types.Interface:
		return words(2)
	}
	return words(1)
}

func fieldsOf(typ *types.Struct) []*types.Var {
	fields := make([]*types.Var, typ.NumFields())
	for i := range fields {
		fields[i] = typ.Field(i)
	}
	return fields
}

func (sizes *gcSizes) layOut(fields []*types.Var, depth int) (whole extent, offsets []int64) {
	whole = extent{align: 1, valid: true}
	seen := map[*types.TypeParam]bool{}
	for i, field := range fields {
		part := sizes.within(field.Type(), depth)
		offsets = append(offsets, roundUp(whole.size, part.align))
		whole.size = offsets[i] + part.size
		if part.size == 0 && whole.size != 0 && i+1 == len(fields) {
			whole.size++ // so that its address is not the next object's
		}
		if part.align > whole.align {
			whole.align = part.align
		}
		whole.valid = whole.valid && part.valid
		for _, parameter := range part.parameters {
			if !seen[parameter] {
				seen[parameter] = true
				whole.parameters = append(whole.parameters, parameter)
			}
		}
	}
	whole.size = roundUp(whole.size, whole.align)
	return whole, offsets
}

func (sizes *gcSizes) Sizeof(typ types.Type) int64  { return sizes.of(typ).size }
func (sizes *gcSizes) Alignof(typ types.Type) int64 { return sizes.of(typ).align }
func (sizes *gcSizes) Offsetsof(fields []*types.Var) []int64 {
	_, offsets := sizes.layOut(fields, 0)
	return offsets
}
