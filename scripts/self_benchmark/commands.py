"""The time and memory of every command, on a usual input and on one ten times its size."""

import shutil
from pathlib import Path
from statistics import median

from .runs import Product, run, table

EXPERIMENTS = [
    "load_throughput|store_throughput|load_latency",
    "store_forward",
    "store_aliasing|stride_conflict",
    "chase_latency",
    "read_bandwidth|write_bandwidth|copy_bandwidth",
    "false_sharing",
    "struct_array",
    "go_model|added_field",
]


def header_with(folder: Path, structs: int, fields: int) -> Path:
    types = ["char", "double", "short", "long", "int", "char", "float"]
    path = folder / f"types_{structs}_{fields}.h"
    path.write_text(
        "".join(
            f"struct S{struct} {{"
            + "".join(
                f" {types[(struct + field) % len(types)]} f{field};" for field in range(fields)
            )
            + " };\n"
            for struct in range(structs)
        )
    )
    return path


def every_command(product: Product) -> None:
    rows = []

    def time(label: str, program: str, *arguments: str | Path) -> None:
        runs = [run(product.program(program), *arguments)]
        while len(runs) < 5 and sum(one.seconds for one in runs) < 1:
            runs.append(run(product.program(program), *arguments))
        seconds = median(one.seconds for one in runs)
        rows.append([label.replace("|", ", "), f"{seconds:.3g}", f"{runs[0].peak_mib:.0f}"])

    def bench_all(label: str, *flags: str) -> None:
        time(label, "bench_all", f"--benchmark_out={product.last_result}", *flags)

    for program in ("bench_all", "bench_struct", "bench_report"):
        time(f"`{program} --help`", program, "--help")
    time("`bench_all --self-check`", "bench_all", "--self-check")
    for flag in ("--benchmark_list_tests", "--claims", "--quick"):
        bench_all(f"`bench_all {flag}`", flag)
    bench_all("`bench_all`")
    results = [product.scratch / f"{i}.json" for i in range(10)]
    for result in results:
        shutil.copy(product.last_result, result)
    for names in EXPERIMENTS:
        bench_all(f"only {names}", f"--benchmark_filter=^({names})")

    matrix = "--benchmark_filter=^store_forward/store_width:8/load_width:4/"
    for cells, flags in (("4,096", list[str]()), ("40,960", ["--axis=load_offset=0..639"])):
        for form in ("json", "csv"):
            formats = [f"--benchmark_format={form}", f"--benchmark_out_format={form}"]
            bench_all(f"{cells} points as {form.upper()}", matrix, *flags, *formats)
    for last in (63, 639):
        flags = ["--benchmark_filter=^load_throughput/width:8/", f"--axis=offset=0..{last}"]
        bench_all(f"{last + 1} points with `--engine=google`", *flags, "--engine=google")

    for structs in (1000, 10000):
        time(
            f"`bench_struct list`, a header of {structs:,} structs",
            "bench_struct",
            "list",
            header_with(product.scratch, structs, 12),
        )
    for fields in (20, 200):
        header = header_with(product.scratch, 1, fields)
        time(f"`bench_struct show`, {fields} fields", "bench_struct", "show", header, "S0")
        flags = [f"--hot=f1,f{fields - 2}", f"--benchmark_out={product.last_result}"]
        time(
            f"`bench_struct measure`, {fields} fields",
            "bench_struct",
            "measure",
            header,
            "S0",
            *flags,
        )
    for count in (1, 2, 10):
        folder = product.scratch / f"report{count}"
        time(
            f"`bench_report`, {count} default results",
            "bench_report",
            *results[:count],
            "--out",
            folder,
        )
        rows[-1][0] += f" (a page of {(folder / 'index.html').stat().st_size / 1e6:.1f} MB)"
    table("Every command", ["Command", "Seconds", "Peak MiB"], rows)
