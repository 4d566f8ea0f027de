package main

import (
	"go/token"
	"go/types"
	"strings"
)

// How far code can look into a value.
type sight int

const (
	inMemory      sight = iota // its own bytes
	linked                     // those and the bytes that its pointers and slices lead to, as the kernel can
	printed                    // as fmt does, which stops at a String method and at inner pointers
	printedAsText              // as %s does, which follows an inner pointer to complain of it
	printedRaw                 // as %#v does
	reflected                  // everything that it leads to
)

type exposure struct {
	t     types.Type
	sight sight
	at    token.Pos
	what  string

	// Whether it shows anything, which is known only when all code has been seen; nil if it does.
	when func() bool
}

type visit struct {
	t     types.Type
	sight sight
	top   bool
}

func isInterface(t types.Type) bool {
	_, ok := t.Underlying().(*types.Interface)
	return ok
}

func describesItself(t types.Type) bool {
	methods := types.NewMethodSet(t)
	for _, name := range []string{"Error", "String"} {
		if found := methods.Lookup(nil, name); found != nil {
			signature := found.Type().(*types.Signature)
			if signature.Params().Len() == 0 && signature.Results().Len() == 1 {
				return true
			}
		}
	}
	return false
}

// By names only, because a package's variants for tests have types of their own.
func mayImplement(t types.Type, wanted *types.Interface) bool {
	names := map[string]bool{}
	for i, methods := 0, types.NewMethodSet(t); i < methods.Len(); i++ {
		names[methods.At(i).Obj().Name()] = true
	}
	for i := 0; i < wanted.NumMethods(); i++ {
		if !names[wanted.Method(i).Name()] {
			return false
		}
	}
	return true
}

func (u *uses) hasForeignMethod(name string) bool {
	known, asked := u.foreignMethods[name]
	for i := 0; !asked && !known && i < len(u.boxed.all); i++ {
		method := types.NewMethodSet(u.boxed.all[i]).Lookup(nil, name)
		known = method != nil && !u.isOwn(method.Obj())
	}
	u.foreignMethods[name] = known
	return known
}

// Holds every struct whose order the exposure shows.
func (u *uses) expose(e exposure, t types.Type, top bool) {
	if t == nil || u.visited[visit{t, e.sight, top}] {
		return
	}
	u.visited[visit{t, e.sight, top}] = true
	seesBytes := e.sight == inMemory || e.sight == linked
	callsMethods := e.sight == printed || e.sight == printedAsText
	if callsMethods && describesItself(t) {
		return
	}
	if named, ok := unalias(t).(*types.Named); ok && e.sight == reflected {
		for i := 0; i < named.NumMethods(); i++ { // an encoder takes what they return in its place
			if method := named.Method(i); strings.HasPrefix(method.Name(), "Marshal") && givesAnything(method.Type()) {
				u.expose(e, method.Type(), false)
			}
		}
	}
	switch inner := t.Underlying().(type) {
	case *types.Struct:
		u.of(inner).hold(u.place(e.at), e.what)
		for i := 0; i < inner.NumFields(); i++ {
			field := e
			if callsMethods && !inner.Field(i).Exported() {
				field.sight = printedRaw // fmt cannot call the methods of such a field
			}
			u.expose(field, inner.Field(i).Type(), false)
		}
	case *types.Array:
		u.expose(e, inner.Elem(), false)
	case *types.Pointer:
		if top || e.sight == linked || e.sight == reflected || e.sight == printedAsText {
			u.expose(e, inner.Elem(), false)
		}
	case *types.Slice:
		if top || e.sight != inMemory {
			u.expose(e, inner.Elem(), false)
		}
	case *types.Map:
		if !seesBytes {
			u.expose(e, inner.Key(), false)
			u.expose(e, inner.Elem(), false)
		}
	case *types.Chan:
		if e.sight == reflected {
			u.expose(e, inner.Elem(), false)
		}
	case *types.Signature:
		for _, list := range []*types.Tuple{inner.Params(), inner.Results()} {
			for i := 0; e.sight == reflected && i < list.Len(); i++ {
				u.expose(e, list.At(i).Type(), false)
			}
		}
	case *types.Interface:
		_, generic := unalias(t).(*types.TypeParam)
		if !u.opensInterfaces || seesBytes && !generic && !top {
			return
		}
		if e.what[len(e.what)-1] != ')' {
			e.what += " (inside an interface or a type parameter)"
		}
		held := u.boxed.all
		if inner.NumMethods() == 0 {
			held = u.widened.all
		}
		for _, each := range held {
			if inner.NumMethods() == 0 || !isInterface(each) && mayImplement(each, inner) {
				u.expose(e, each, top)
			}
		}
	}
}
