// What the address of a field shows of the structs around it.

package main

import (
	"go/ast"
	"go/token"
	"go/types"
)

func isUnsafePointer(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == types.UnsafePointer
}

// The structs that `a.b[i].c` is a part of.
func (u *uses) showOwners(e ast.Expr, what string) {
	switch e := unparen(e).(type) {
	case *ast.UnaryExpr:
		u.showOwners(e.X, what)
	case *ast.IndexExpr:
		if _, inside := u.typeOf(e.X).Underlying().(*types.Array); inside {
			u.showOwners(e.X, what)
		}
	case *ast.SelectorExpr:
		u.show(u.typeOf(e.X), inMemory, e, what)
		if _, inside := u.typeOf(e.X).Underlying().(*types.Struct); inside {
			u.showOwners(e.X, what)
		}
	}
}

// Only the order aligns a plain 64-bit integer on a 32-bit machine, where an atomic one must be.
func (u *uses) holdAtomic(address ast.Expr) {
	const what = "a 64-bit atomic operation needs its field aligned, also on 32-bit machines"
	if taken, ok := unparen(address).(*ast.UnaryExpr); ok {
		u.showOwners(taken, what)
	}
}

// As text, because a package's variants for tests have types of their own.
func shapeOf(t types.Type) string {
	if basic, ok := t.Underlying().(*types.Basic); ok {
		return types.Typ[basic.Kind()].Name() // byte is uint8
	}
	return t.Underlying().String()
}

// Unsafe code can get from `pointer` to the neighbours of what it points to.
func (u *uses) reachPast(pointer ast.Expr, what string) {
	if address, ok := unparen(pointer).(*ast.UnaryExpr); ok && address.Op == token.AND {
		u.showOwners(address, what)
	} else if t, ok := u.typeOf(pointer).Underlying().(*types.Pointer); ok {
		u.unsafeTargets[shapeOf(t.Elem())] = true
	}
}

// Pointers are not followed through variables, so any of the same type may be this one.
func (u *uses) takeAddress(address *ast.UnaryExpr) {
	target := u.typeOf(address.X)
	u.provided(func() bool { return u.unsafeTargets[shapeOf(target)] }, func() {
		u.showOwners(address, "the address of one of its fields may reach unsafe code")
	})
}
