// What a function may see of its arguments.

package main

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"strings"
)

// What these are given they keep, compare, or fill in by name. Package testing prints only for people.
var blindPackages = words(`sync sync/atomic context sort slices maps iter errors runtime testing
	container/list container/heap container/ring`)
var blindFunctions = words(`reflect.DeepEqual encoding/json.Unmarshal encoding/json.Decode`)

// Methods of reflect's Type and Value that show no order.
var blindMethods = words(`Name String Kind PkgPath IsNil IsValid IsZero Len Comparable Implements`)

// Whether reflect.TypeOf(x) is only asked what is the same in any order, as in .Elem().Name().
func (u *uses) isBlindReflection(asked map[string]bool) bool {
	for i := len(u.stack) - 2; i > 0; i -= 2 {
		if _, compared := u.stack[i].(*ast.BinaryExpr); compared {
			return true
		}
		method, ok := u.stack[i].(*ast.SelectorExpr)
		if !ok {
			return false
		}
		if name := method.Sel.Name; name != "Elem" {
			return asked[name]
		}
	}
	return false
}

// Whether a parameter of this type lets a function be handed any value at all.
func takesAnything(t types.Type) bool {
	switch inner := t.Underlying().(type) {
	case *types.Slice:
		return givesAnything(inner.Elem())
	case *types.Map:
		return givesAnything(inner.Elem())
	}
	return givesAnything(t)
}

// An empty interface, or a function that returns one.
func givesAnything(t types.Type) bool {
	signature, ok := t.Underlying().(*types.Signature)
	for i := 0; ok && i < signature.Results().Len(); i++ {
		if isEmptyInterface(signature.Results().At(i).Type()) {
			return true
		}
	}
	return isEmptyInterface(t)
}

func (u *uses) call(node *ast.CallExpr) {
	if u.pkg.info.Types[node.Fun].IsType() && len(node.Args) == 1 {
		u.conversion(node)
		return
	}
	callee := u.objectOf(node.Fun)
	_, builtin := callee.(*types.Builtin)
	if builtin && len(node.Args) != 0 {
		switch callee.Name() {
		case "Offsetof":
			u.showOwners(node.Args[0], "unsafe.Offsetof takes the place of one of its fields")
		case "Slice", "String":
			u.reachPast(node.Args[0], "unsafe."+callee.Name()+" may reach past one of its fields")
		}
	}
	signature, ok := u.typeOf(node.Fun).Underlying().(*types.Signature)
	if !ok {
		return
	}
	function, static := callee.(*types.Func)
	path, name := "", "a function value"
	if static && function.Pkg() != nil {
		path, name = function.Pkg().Path(), function.Pkg().Name()+"."+function.Name()
		receiver := function.Type().(*types.Signature).Recv()
		static = receiver == nil || !isInterface(receiver.Type())
	}
	if path == "sync/atomic" && strings.HasSuffix(name, "64") && len(node.Args) != 0 {
		u.holdAtomic(node.Args[0])
	}
	first, _, _ := strings.Cut(path, "/")
	foreign := strings.Contains(first, ".") && !u.isOwn(callee) // may reflect on any interface
	blind := blindPackages[path] || blindFunctions[path+"."+strings.TrimPrefix(filepath.Ext(name), ".")] ||
		(name == "reflect.TypeOf" || name == "reflect.ValueOf") && u.isBlindReflection(blindMethods)
	for i, argument := range node.Args {
		last := signature.Params().Len() - 1
		if last < 0 {
			break
		}
		to := signature.Params().At(last).Type()
		if i < last {
			to = signature.Params().At(i).Type()
		} else if slice, ok := to.(*types.Slice); ok && signature.Variadic() && !node.Ellipsis.IsValid() {
			to = slice.Elem()
		}
		_, several := u.typeOf(argument).(*types.Tuple)
		open := takesAnything(to) || foreign && isInterface(to) || several && takesAnything(signature.Params().At(last).Type())
		if open && static && (path == "fmt" || path == "log") && !strings.Contains(name, "can") {
			u.print(node, callee, signature, i)
			continue
		}
		if !blind || path != "testing" && path != "reflect" && path != "sort" {
			u.assign(argument, to, nil)
		}
		if open && !blind && !builtin && !(static && u.isOwn(callee)) {
			u.provided(u.conditionOfCall(function, name), func() {
				u.showEach(u.typeOf(argument), reflected, node, "it is passed to "+name+", which may go through its fields in their order")
			})
		}
	}
}

// What must be so for the call to show its arguments; nil if it always does.
func (u *uses) conditionOfCall(function *types.Func, name string) func() bool {
	if function != nil && u.isOwn(function) { // a method of one of the project's interfaces
		return func() bool { return u.hasForeignMethod(function.Name()) }
	}
	if name == "reflect.TypeOf" && u.isBlindReflection(words("FieldByName")) {
		return func() bool { return u.asksFieldPlaces }
	}
	return nil
}
