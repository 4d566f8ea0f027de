package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"strings"
)

type span [2]int

type place struct {
	File string
	Line int
}

type use struct {
	Place place
	What  string
}

type statement struct {
	Before, After int
	Code          span
	Names         []span
}

// A key to put before a value of an unkeyed literal.
type key struct {
	File  string
	Value span
	Name  string
}

type declared struct {
	Place      place
	Text       span
	Size       int64
	Fields     []string
	Statements []statement
	Public     bool
	Contents   []place
	Uses       []use
	Keys       []key

	layout *types.Struct
	name   string // empty for an anonymous struct
	pkg    *listed
}

type structs struct {
	*project
	all     []*declared
	byField map[token.Pos]*declared // by the position of the first field, which instances keep
}

func (p *project) offset(at token.Pos) int { return p.files.PositionFor(at, false).Offset }

func (p *project) span(node ast.Node) span { return span{p.offset(node.Pos()), p.offset(node.End())} }

func (p *project) place(at token.Pos) place {
	position := p.files.PositionFor(at, false)
	return place{position.Filename, position.Line}
}

func (s *structs) of(t types.Type) *declared {
	if layout, ok := t.Underlying().(*types.Struct); ok && layout.NumFields() > 0 {
		return s.byField[layout.Field(0).Pos()]
	}
	return nil
}

func (d *declared) hold(at place, what string) {
	if d != nil && len(d.Uses) == 0 {
		d.Uses = append(d.Uses, use{at, what})
	}
}

// These write the fields in their declared order.
var encoders = []string{"json", "xml", "yaml", "toml", "asn1", "csv", "bson", "cbor", "msgpack", "protobuf"}

func (s *structs) declare(pkg *listed, node *ast.StructType, name string, exported bool) {
	layout, ok := pkg.info.TypeOf(node).(*types.Struct)
	if !ok || layout.NumFields() == 0 || s.of(layout) != nil {
		return
	}
	d := &declared{Place: s.place(node.Pos()), Text: s.span(node), layout: layout, name: name, pkg: pkg}
	s.all = append(s.all, d)
	s.byField[layout.Field(0).Pos()] = d
	d.Public = exported && pkg.name != "main" && !strings.HasSuffix(d.Place.File, "_test.go") &&
		!strings.Contains("/"+plainPath(pkg.path)+"/", "/internal/")
	extent := s.sizes.of(layout)
	d.Size = extent.size
	if len(extent.parameters) != 0 {
		d.hold(d.Place, "it is generic, and its best order depends on its type arguments")
	}
	for i := 0; i < layout.NumFields(); i++ {
		field := layout.Field(i)
		spelled := types.TypeString(field.Type(), (*types.Package).Name)
		inner, _, _ := strings.Cut(spelled, "struct{") // whose fields may move too
		d.Fields = append(d.Fields, field.Name()+" "+inner+" "+layout.Tag(i))
		if field.Name() == "_" && (s.sizes.Sizeof(field.Type()) != 0 || spelled == "structs.HostLayout") {
			d.hold(s.place(field.Pos()), "a blank field shows that its layout is deliberate")
		}
		for _, encoder := range encoders {
			if _, tagged := reflect.StructTag(layout.Tag(i)).Lookup(encoder); tagged {
				d.hold(s.place(field.Pos()), "it has tags for "+encoder+", which writes the fields in their order")
			}
		}
	}
	fields := node.Fields.List
	for i, field := range fields {
		one := statement{Before: s.offset(node.Fields.Opening) + 1, Code: s.span(field), After: s.offset(node.Fields.Closing)}
		if i > 0 {
			one.Before = s.offset(fields[i-1].End())
		}
		if i+1 < len(fields) {
			one.After = s.offset(fields[i+1].Pos())
		}
		for _, name := range field.Names {
			one.Names = append(one.Names, s.span(name))
		}
		if len(one.Names) == 0 {
			one.Names = []span{one.Code}
		} else if strings.Contains(string(s.texts[d.Place.File][one.Names[0][0]:one.Names[len(one.Names)-1][1]]), "/") {
			d.hold(s.place(field.Pos()), "a comment stands between names that share a type")
		}
		d.Statements = append(d.Statements, one)
	}
}

func (s *structs) addContents(outer *declared, t types.Type, seen map[types.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	switch inner := t.Underlying().(type) {
	case *types.Array:
		s.addContents(outer, inner.Elem(), seen)
	case *types.Struct:
		if d := s.of(inner); d != nil && d != outer {
			outer.Contents = append(outer.Contents, d.Place)
		}
		for i := 0; i < inner.NumFields(); i++ {
			s.addContents(outer, inner.Field(i).Type(), seen)
		}
	}
}

func (s *structs) declareAllIn(pkg *listed, root ast.Node, exported bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			if exported {
				s.declareAllIn(pkg, node, false)
				return false
			}
		case *ast.TypeSpec:
			if body, ok := node.Type.(*ast.StructType); ok && !node.Assign.IsValid() {
				s.declare(pkg, body, node.Name.Name, exported)
			}
		case *ast.StructType:
			s.declare(pkg, node, "", exported)
		}
		return true
	})
}

func declarations(p *project) *structs {
	s := &structs{project: p, byField: map[token.Pos]*declared{}}
	for _, pkg := range p.own {
		for _, file := range pkg.syntax {
			ast.Inspect(file, func(node ast.Node) bool {
				var name *ast.Ident
				switch node := node.(type) {
				case *ast.FuncDecl:
					name = node.Name
				case *ast.TypeSpec:
					name = node.Name
				case *ast.ValueSpec:
					name = node.Names[0]
				default:
					return true
				}
				s.declareAllIn(pkg, node, name.IsExported())
				return false
			})
		}
	}
	for _, d := range s.all {
		s.addContents(d, d.layout, map[types.Type]bool{})
	}
	return s
}
