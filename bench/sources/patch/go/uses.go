package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

type uses struct {
	*structs
	pkg       *listed
	stack     []ast.Node
	boxed     typeList // put into an interface, or given as a type argument
	widened   typeList // of those and of interfaces, the ones that an empty interface may hold
	exposures []exposure
	visited   map[visit]bool

	opensInterfaces bool
	asksFieldPlaces bool
	foreignMethods  map[string]bool
	unsafeTargets   map[string]bool // the types of pointers that unsafe code is given in a variable
}

type typeList struct {
	all []types.Type
	has map[types.Type]bool
}

func (list *typeList) add(t types.Type) {
	if list.has == nil {
		list.has = map[types.Type]bool{}
	}
	if !list.has[t] {
		list.has[t] = true
		list.all = append(list.all, t)
	}
}

func words(list string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(list) {
		set[word] = true
	}
	return set
}

func (u *uses) typeOf(e ast.Expr) types.Type {
	if t := u.pkg.info.TypeOf(e); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func (u *uses) isOwn(object types.Object) bool {
	return object.Pkg() != nil && u.ownPaths[object.Pkg().Path()]
}

func (u *uses) show(t types.Type, how sight, at ast.Node, what string) {
	u.exposures = append(u.exposures, exposure{t: t, sight: how, at: at.Pos(), what: what})
}

// What `add` shows counts only if the condition holds in the end.
func (u *uses) provided(condition func() bool, add func()) {
	before := len(u.exposures)
	add()
	for i := before; i < len(u.exposures); i++ {
		u.exposures[i].when = condition
	}
}

func (u *uses) box(t types.Type) {
	if tuple, several := t.(*types.Tuple); several {
		for i := 0; i < tuple.Len(); i++ {
			u.box(tuple.At(i).Type())
		}
	} else if !isEmptyInterface(t) {
		u.boxed.add(t)
		u.widened.add(t)
	}
}

// Whatever a range over `t` gives.
func (u *uses) boxElements(t types.Type) {
	switch inner := t.Underlying().(type) {
	case *types.Map:
		u.box(inner.Key())
		u.box(inner.Elem())
	case interface{ Elem() types.Type }:
		u.box(inner.Elem())
	case *types.Signature:
		for i := 0; i < inner.Params().Len(); i++ {
			if yield, ok := inner.Params().At(i).Type().Underlying().(*types.Signature); ok {
				u.box(yield.Params())
			}
		}
	}
}

func containsInterface(t types.Type) bool {
	switch inner := t.Underlying().(type) {
	case *types.Array:
		return containsInterface(inner.Elem())
	case *types.Struct:
		for i := 0; i < inner.NumFields(); i++ {
			if containsInterface(inner.Field(i).Type()) {
				return true
			}
		}
	}
	return isInterface(t)
}

func isEmptyInterface(t types.Type) bool {
	inner, ok := t.Underlying().(*types.Interface)
	return ok && inner.NumMethods() == 0
}

// `value` is assigned to something of type `to`, which `holder` declares if it is known.
func (u *uses) assign(value ast.Expr, to types.Type, holder types.Object) {
	_, several := u.typeOf(value).(*types.Tuple)
	if to == nil {
		return
	}
	if several || isEmptyInterface(to) {
		u.box(u.typeOf(value))
	} else if isInterface(to) {
		u.boxed.add(u.typeOf(value))
	}
	if holder != nil && holder.Pkg() != nil && !u.isOwn(holder) && takesAnything(to) && !blindPackages[holder.Pkg().Path()] {
		u.show(u.typeOf(value), reflected, value, "it is stored in "+holder.Pkg().Name()+"."+holder.Name()+", which may reflect on it")
	}
}

func unparen(e ast.Expr) ast.Expr {
	for {
		inner, ok := e.(*ast.ParenExpr)
		if !ok {
			return e
		}
		e = inner.X
	}
}

func (u *uses) objectOf(e ast.Expr) types.Object {
	switch e := unparen(e).(type) {
	case *ast.Ident:
		return u.pkg.info.Uses[e]
	case *ast.SelectorExpr:
		return u.pkg.info.Uses[e.Sel]
	case *ast.IndexExpr:
		return u.objectOf(e.X)
	case *ast.IndexListExpr:
		return u.objectOf(e.X)
	}
	return nil
}

func (u *uses) literal(node *ast.CompositeLit) {
	t := u.typeOf(node)
	if pointer, elided := t.Underlying().(*types.Pointer); elided {
		t = pointer.Elem()
	}
	var holder types.Object
	if named, ok := unalias(t).(*types.Named); ok {
		holder = named.Obj()
	}
	for i, element := range node.Elts {
		pair, keyed := element.(*ast.KeyValueExpr)
		if keyed {
			element = pair.Value
		}
		switch inner := t.Underlying().(type) {
		case *types.Struct:
			if keyed {
				if field := u.objectOf(pair.Key); field != nil {
					u.assign(element, field.Type(), field)
				}
			} else if i < inner.NumFields() {
				field := inner.Field(i)
				u.assign(element, field.Type(), field)
				u.addKey(u.of(inner), field.Name(), element)
			}
		case *types.Map:
			if keyed {
				u.assign(pair.Key, inner.Key(), holder)
			}
			u.assign(element, inner.Elem(), holder)
		case interface{ Elem() types.Type }:
			u.assign(element, inner.Elem(), holder)
		default:
			u.show(t, inMemory, node, "generic code makes a literal of it")
		}
	}
}

func (u *uses) addKey(d *declared, name string, value ast.Expr) {
	at := u.place(value.Pos())
	if name == "_" {
		d.hold(at, "this unkeyed literal cannot be given keys")
	} else if d != nil {
		d.Keys = append(d.Keys, key{at.File, u.span(value), name})
	}
}

func (u *uses) conversion(node *ast.CallExpr) {
	value := node.Args[0]
	from, to := u.typeOf(value), u.typeOf(node)
	u.assign(value, to, u.objectOf(node.Fun))
	if isUnsafePointer(from) || isUnsafePointer(to) {
		const what = "its address goes through unsafe.Pointer"
		for _, t := range []types.Type{from, to} {
			// A pointer to an interface lays open what that holds.
			if pointer, ok := t.Underlying().(*types.Pointer); ok {
				t = pointer.Elem()
			}
			u.show(t, linked, node, what)
		}
		u.reachPast(value, what)
		return
	}
	for {
		a, ok := from.Underlying().(*types.Pointer)
		b, both := to.Underlying().(*types.Pointer)
		if !ok || !both || a == b {
			break
		}
		from, to = a.Elem(), b.Elem()
	}
	_, fromStruct := from.Underlying().(*types.Struct)
	_, toStruct := to.Underlying().(*types.Struct)
	if a, b := u.of(from), u.of(to); a != b && fromStruct && toStruct {
		for _, d := range []*declared{a, b} {
			d.hold(u.place(node.Pos()), "it is converted to or from a struct that must have the same order")
		}
	}
}

func (u *uses) showEach(t types.Type, how sight, at ast.Node, what string) {
	tuple, several := t.(*types.Tuple)
	if !several {
		u.show(t, how, at, what)
	}
	for i := 0; several && i < tuple.Len(); i++ {
		u.show(tuple.At(i).Type(), how, at, what)
	}
}

func (u *uses) results() *types.Tuple {
	for i := len(u.stack) - 1; ; i-- {
		var t types.Type
		switch function := u.stack[i].(type) {
		case *ast.FuncLit:
			t = u.typeOf(function)
		case *ast.FuncDecl:
			t = u.typeOf(function.Name)
		default:
			continue
		}
		if signature, ok := t.(*types.Signature); ok {
			return signature.Results()
		}
		return nil
	}
}

func (u *uses) visit(node ast.Node) bool {
	if node == nil {
		u.stack = u.stack[:len(u.stack)-1]
		return true
	}
	u.stack = append(u.stack, node)
	switch node := node.(type) {
	case *ast.CompositeLit:
		u.literal(node)
	case *ast.CallExpr:
		u.call(node)
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			if to := u.typeOf(target); isInterface(to) || takesAnything(to) {
				u.assign(node.Rhs[i%len(node.Rhs)], to, u.objectOf(target))
			}
		}
	case *ast.ValueSpec:
		for i, value := range node.Values {
			if node.Type != nil && node.Names[i%len(node.Names)].Name != "_" {
				u.assign(value, u.typeOf(node.Type), nil)
			}
		}
	case *ast.ReturnStmt:
		for i, value := range node.Results {
			if results := u.results(); i < results.Len() {
				u.assign(value, results.At(i).Type(), nil)
			}
		}
	case *ast.SendStmt:
		u.box(u.typeOf(node.Value))
	case *ast.RangeStmt:
		for _, target := range []ast.Expr{node.Key, node.Value} {
			if target != nil && node.Tok == token.ASSIGN && isInterface(u.typeOf(target)) {
				u.boxElements(u.typeOf(node.X))
			}
		}
	case *ast.UnaryExpr:
		if node.Op == token.AND {
			u.takeAddress(node)
		}
	case *ast.IndexExpr:
		if inner, ok := u.typeOf(node.X).Underlying().(*types.Map); ok {
			u.assign(node.Index, inner.Key(), nil)
		}
	case *ast.BinaryExpr:
		if t := u.typeOf(node.X); !isInterface(t) && containsInterface(t) {
			u.show(t, inMemory, node, "== may panic at an interface inside it, unless a field before that differs")
		}
	case *ast.SelectorExpr:
		if name := node.Sel.Name; name == "Offset" || name == "Index" || name == "Type" {
			u.asksFieldPlaces = u.asksFieldPlaces || strings.HasSuffix(u.typeOf(node.X).String(), "reflect.StructField")
		}
	case *ast.TypeAssertExpr:
		if node.Type != nil && isEmptyInterface(u.typeOf(node.Type)) {
			u.box(u.typeOf(node.X))
		}
	case *ast.Ident:
		u.instance(node)
	}
	return true
}

func (u *uses) instance(name *ast.Ident) {
	arguments := u.pkg.info.Instances[name].TypeArgs
	generic := u.pkg.info.Uses[name]
	for i := 0; generic != nil && i < arguments.Len(); i++ {
		if u.isOwn(generic) {
			u.box(arguments.At(i))
		} else if !blindPackages[generic.Pkg().Path()] {
			u.show(arguments.At(i), reflected, name, "it is a type argument of "+generic.Pkg().Name()+"."+generic.Name())
		}
	}
}

// An anonymous struct is the same type as any other with the same fields in the same order.
func (u *uses) holdTwins() {
	byFields := map[string][]*declared{}
	for _, d := range u.all {
		names := ""
		for i := 0; i < d.layout.NumFields(); i++ {
			names += d.layout.Field(i).Name() + " "
		}
		byFields[names] = append(byFields[names], d)
	}
	for _, group := range byFields {
		for _, a := range group {
			for _, b := range group {
				if a != b && (a.name == "" || b.name == "") {
					a.hold(b.Place, "this struct has the same fields, so the two may be used as one type")
				}
			}
		}
	}
}

func findUses(found *structs) {
	u := &uses{structs: found, foreignMethods: map[string]bool{}, unsafeTargets: map[string]bool{}}
	for _, u.pkg = range u.own {
		for _, file := range u.pkg.syntax {
			ast.Inspect(file, u.visit)
			u.holdForLinkedNames(file)
		}
	}
	// A use that names the struct is the more telling, so those come first.
	for _, u.opensInterfaces = range []bool{false, true} {
		u.visited = map[visit]bool{}
		for _, e := range u.exposures {
			if e.when == nil || e.when() {
				u.expose(e, e.t, true)
			}
		}
	}
	u.holdTwins()
	u.holdForUnchecked()
}
