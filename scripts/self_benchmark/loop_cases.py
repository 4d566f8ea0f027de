"""Loops on which `bench_struct measure --loop` is held against stand-alone programs."""

from dataclasses import dataclass

# Each field is a name and a type: bool, i8 to i64, f32, f64, or a number of bytes.
STRUCTS = {
    "Tick": "a:i8 price:f64 b:i8 id:i64 c:i8 size:i64",
    "Order": "active:bool id:i64 side:i8 symbol:12 account:i64 venue:i16 made:i64 hidden:bool "
    "changed:i64 kind:i8 price:f64 tag:20 stop:f64 filled:i32 note:i64 flags:i16 fees:f64 "
    "retries:i8 parent:i64 size:i32",
    "Particle": "px:f32 py:f32 pz:f32 mass:f32 colour:16 age:f32 life:f32 vx:f32 vy:f32 vz:f32 "
    "charge:f32 owner:i64",
    "Entry": "used:bool key:i64 name:40 hits:i32 stamp:i64 dirty:bool weight:f64 text:24",
    "Cell": "wet:bool depth:f64 kind:i8 flow:f64 age:i16",
    "Account": "open:bool balance:i64 holder:96 rate:f64 locked:bool address:128 limit:i64",
    "Packet": "urgent:bool sent:i64 port:i16 length:i32 header:28 delay:f32 hops:i8 bytes:i64",
    "Star": "visible:bool mass:f64 name:32 band:i8 speed:f64 glow:f32 notes:72 zone:i32 heat:f64",
}


@dataclass(frozen=True)
class LoopCase:
    compiler: str  # gcc, clang, g++, go or rustc
    struct: str
    pattern: str
    count: int
    body: str
    storage: str = "array"
    flags: tuple[str, ...] = ()


# The counts reach from L1 to memory on a core with 32 to 48 KiB, 0.5 to 2 MiB and 32 MiB of cache.
TUNED_ON = [
    LoopCase("gcc", "Tick", "scan_hot", 256, "x += e.price;"),
    LoopCase("gcc", "Tick", "scan_hot", 6000, "x += e.price;"),
    LoopCase("gcc", "Tick", "scan_hot", 4_000_000, "n += e.size;"),
    LoopCase("gcc", "Order", "scan_hot", 2000, "x += e.price * e.size;"),
    LoopCase("gcc", "Order", "scan_hot", 60_000, "if (e.active) n += e.size;"),
    LoopCase("gcc", "Order", "gather", 1_000_000, "x += e.price * e.size;"),
    LoopCase("gcc", "Entry", "gather", 3000, "e.hits += 1; n += e.key;"),
    LoopCase("gcc", "Order", "scan_hot", 60_000, "x += e.price * e.size;", "heap"),
    LoopCase("clang", "Particle", "scan_hot", 256, "e.px += e.vx; e.py += e.vy; e.pz += e.vz;"),
    LoopCase("clang", "Particle", "scan_hot", 5000, "e.age += 0.5f;"),
    LoopCase("clang", "Tick", "scan_hot", 6000, "n += e.size;"),
    LoopCase("clang", "Entry", "scan_hot", 1_500_000, "if (e.hits > 50) x += e.weight;"),
    LoopCase("clang", "Entry", "gather", 80_000, "n += e.key + e.stamp;"),
    LoopCase("g++", "Particle", "scan_hot", 150_000, "e.px += e.vx * 0.5f;", flags=("-O3",)),
    LoopCase("go", "Tick", "scan_hot", 6000, "x += e.price"),
    LoopCase("go", "Tick", "scan_hot", 256, "n += e.size + e.id"),
    LoopCase("go", "Order", "scan_hot", 60_000, "e.filled += e.size"),
    LoopCase("go", "Order", "scan_hot", 1_000_000, "if e.active { x += e.price }"),
    LoopCase("go", "Entry", "gather", 3000, "n += e.key + e.stamp"),
    LoopCase("rustc", "Tick", "scan_hot", 6000, "x += e.price;"),
    LoopCase("rustc", "Tick", "scan_hot", 256, "n += e.size;"),
    LoopCase("rustc", "Particle", "scan_hot", 3_000_000, "e.px += e.vx; e.py += e.vy;"),
    LoopCase("rustc", "Order", "gather", 60_000, "x += e.price * e.size as f64;"),
    LoopCase("rustc", "Entry", "scan_hot", 3000, "if e.used { n += e.key; }"),
    LoopCase("gcc", "Account", "scan_hot", 100, "if (e.open) n += e.balance;"),
    LoopCase("gcc", "Account", "scan_hot", 1200, "x += e.balance * e.rate;"),
    LoopCase("gcc", "Cell", "scan_hot", 4_000_000, "e.depth += e.flow * 0.25;", flags=("-O3",)),
    LoopCase("g++", "Account", "gather", 30_000, "e.balance += 1; n += e.limit;", "heap"),
    LoopCase("clang", "Cell", "scan_hot", 5000, "n += e.age;"),
    LoopCase("clang", "Account", "gather", 600_000, "n += e.balance - e.limit;"),
    LoopCase("clang", "Cell", "scan_hot", 200_000, "if (e.wet) x += e.depth;"),
    LoopCase("go", "Account", "scan_hot", 1200, "n += e.limit - e.balance"),
    LoopCase("go", "Cell", "gather", 200_000, "x += e.depth * e.flow"),
    LoopCase("go", "Account", "scan_hot", 600_000, "if e.balance > e.limit { n++ }"),
    LoopCase("rustc", "Cell", "scan_hot", 400, "e.depth += e.flow;"),
    LoopCase("rustc", "Account", "gather", 1200, "if !e.locked { x += e.rate; }"),
    LoopCase("rustc", "Cell", "scan_hot", 4_000_000, "n += e.kind as i64 + e.age as i64;"),
    LoopCase("go", "Star", "scan_hot", 100, "x += e.mass + e.heat"),
    LoopCase("go", "Packet", "gather", 3500, "if e.urgent { n += e.bytes }"),
    LoopCase("go", "Star", "gather", 45_000, "x += e.mass * e.heat"),
    LoopCase("go", "Packet", "scan_hot", 2_500_000, "e.bytes += e.sent"),
]

# Written after the last change to how the loops of their language are timed.
HELD_OUT = [
    LoopCase("gcc", "Packet", "scan_hot", 200, "n += e.bytes + e.length;"),
    LoopCase("gcc", "Star", "scan_hot", 1800, "e.heat += e.mass * 0.5;"),
    LoopCase("gcc", "Packet", "gather", 90_000, "n += e.sent + e.bytes;"),
    LoopCase("gcc", "Star", "scan_hot", 1_200_000, "if (e.visible) x += e.heat;"),
    LoopCase("g++", "Packet", "scan_hot", 3500, "e.delay += 0.25f;", flags=("-O3",)),
    LoopCase("g++", "Star", "scan_hot", 40_000, "x += e.mass * e.speed;", "heap"),
    LoopCase("clang", "Star", "gather", 120, "n += e.zone + e.band;"),
    LoopCase("clang", "Packet", "scan_hot", 4000, "if (e.port > 30) n += e.bytes;"),
    LoopCase("clang", "Star", "scan_hot", 35_000, "e.glow *= 0.5f; e.glow += 1;"),
    LoopCase("clang", "Packet", "gather", 2_500_000, "e.hops = 1; n += e.sent;"),
    LoopCase("go", "Packet", "scan_hot", 220, "e.length += int32(e.port)"),
    LoopCase("go", "Star", "scan_hot", 1500, "if e.zone > 40 { x += e.speed }"),
    LoopCase("go", "Particle", "gather", 4000, "e.life -= e.age"),
    LoopCase("go", "Entry", "scan_hot", 70_000, "n += e.key ^ e.stamp"),
    LoopCase("go", "Packet", "gather", 100_000, "n += e.bytes - e.sent"),
    LoopCase("go", "Star", "scan_hot", 1_200_000, "x += e.heat"),
    LoopCase("rustc", "Packet", "scan_hot", 250, "e.length += e.port as i32;"),
    LoopCase("rustc", "Star", "gather", 1800, "x += e.mass + e.heat;"),
    LoopCase("rustc", "Packet", "scan_hot", 80_000, "n += e.bytes;"),
    LoopCase("rustc", "Star", "gather", 1_200_000, "if e.visible { x += e.speed; }"),
    LoopCase("rustc", "Star", "scan_hot", 1_200_000, "e.speed += e.mass;"),
]
