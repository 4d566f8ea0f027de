package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"sort"
	"sync/atomic"
	"unsafe"
)

type ShrinkSorted struct{ a bool; b int; c bool }
type ShrinkNamed struct{ a bool; b int; c bool }
type ShrinkNested struct{ a bool; in ShrinkSorted; c bool }
type ShrinkTypeOnly struct{ a bool; b int; c bool }
type LeavePrinted struct{ a bool; b int; c bool }
type LeaveInPrinted struct{ a bool; b int; c bool }
type LeaveBinary struct{ A bool; B int64; C bool }
type LeaveUnsafe struct{ a bool; b int; c bool }
type LeaveOffset struct{ a bool; b int; c bool }
type LeaveReflected struct{ a bool; b int; c bool }
type LeaveBoxed struct{ a bool; b int; c bool }
type LeaveGeneric struct{ a bool; b int; c bool }
type LeaveAtomic struct{ a bool; b int64; c bool }
type LeaveSliced struct{ a bool; b int; c bool }
type LeaveEncoded struct{ A bool; B int; C bool }
type LeaveWidened struct{ a bool; b int; c bool }
type LeaveNamedField struct{ a bool; b int; c bool }
type ShrinkBehindInterface struct{ a bool; b int; c bool }

type LeaveCompared struct{ a bool; b any; c bool }
type LeaveBadVerb struct{ a bool; b int; c bool }
type LeaveAsserted struct{ x bool; y int; z bool }
type LeaveBehindPointer struct{ a bool; b int; c bool }
type LeaveThroughVariable struct{ a bool; b uint; c bool }
type LeaveRangedKey struct{ a bool; b int; c bool }
type ShrinkFromTheMiddle struct{ a bool; p *int; b bool; q *int; c bool; r *int }

type Alias ShrinkSorted
type Shape interface{ Area() int }

func (s ShrinkNamed) String() string { return "named" }
func (s *LeaveBoxed) Area() int    { return s.b }
func describe(shape Shape)           { fmt.Println(shape) }
func show[T interface{ Mark() }](v T) { fmt.Println(v) }
func (LeaveGeneric) Mark()           {}

type Encoder interface{ Encode(any) error }
type Sized interface{ Size() int }
type Counted interface{ Count() int }

func (s LeaveWidened) Size() int { return s.b }
func (s ShrinkBehindInterface) Count() int { return s.b }

func interfaces() {
	var encoder Encoder = json.NewEncoder(os.Stdout)
	encoder.Encode(LeaveEncoded{B: 1})
	var sized Sized = LeaveWidened{b: 2}
	var anything any = sized
	var counted Counted = ShrinkBehindInterface{true, 3, false}
	field, _ := reflect.TypeOf(LeaveNamedField{}).FieldByName("b")
	fmt.Println(anything, counted.Count(), field.Offset)
	fmt.Println(LeaveCompared{b: []int{}} == LeaveCompared{b: []int{}, a: true})
	fmt.Printf("%s\n", []*LeaveBadVerb{{b: 1}})
}

func indirectUses() {
	message := struct{ body *LeaveBehindPointer }{&LeaveBehindPointer{c: true}}
	fmt.Println((*(**[17]bool)(unsafe.Pointer(&message)))[16])
	whole := LeaveThroughVariable{c: true}
	part := &whole.b
	fmt.Println(*(*bool)(unsafe.Add(unsafe.Pointer(part), unsafe.Sizeof(*part))))
	var key any
	for key = range map[LeaveRangedKey]int{{b: 8}: 0} {
		fmt.Println(key)
	}
}

func main() {
	interfaces()
	indirectUses()
	all := []ShrinkSorted{{true, 2, false}, {false, 1, true}, ShrinkSorted(Alias{true, 0, true})}
	sort.Slice(all, func(i, j int) bool { return all[i].b < all[j].b })
	nested := ShrinkNested{true, ShrinkSorted{false, 3, true}, false}
	fmt.Println(all[1].a, all[1].c, nested.a, nested.in.c, ShrinkNamed{})
	fmt.Printf("%T\n", ShrinkTypeOnly{})
	type ShrinkLocal struct{ a bool; b int; c bool }
	fmt.Println(ShrinkLocal{true, 1, false}.a)

	fmt.Printf("%v %+v\n", &LeavePrinted{b: 1}, map[int][]LeaveInPrinted{1: {{b: 2}}})
	var out bytes.Buffer
	binary.Write(&out, binary.LittleEndian, LeaveBinary{B: 1})
	raw := LeaveUnsafe{a: true}
	fmt.Println(out.Bytes(), *(*byte)(unsafe.Pointer(&raw)), unsafe.Offsetof(LeaveOffset{}.b))
	fmt.Println(reflect.TypeOf(LeaveReflected{}).Field(0).Name)
	describe(&LeaveBoxed{b: 5})
	show(LeaveGeneric{b: 6})
	var plain struct{ x bool; y int; z bool } = LeaveAsserted{y: 1}
	fmt.Println(plain.y)
	counter, sliced := new(LeaveAtomic), LeaveSliced{c: true}
	fmt.Println(atomic.AddInt64(&counter.b, 1), unsafe.Slice(&sliced.a, 2))
}
