"""The output folder, in which only a report's own files are ever replaced."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench_report import words
from bench_report.reader import BadInput

MANIFEST = ".bench_report"

_OWN_NAME = re.compile(r"index\.html|findings\.md|figures/[a-z0-9_]+\.(svg|pdf|png|csv)")


def _own_files(folder: Path) -> set[str]:
    manifest = folder / MANIFEST
    names = manifest.read_text("utf-8", "replace").split() if manifest.is_file() else []
    return set(filter(_OWN_NAME.fullmatch, names))


def _record(folder: Path, stage: Path, names: set[str]) -> None:
    (stage / MANIFEST).write_text("".join(f"{name}\n" for name in sorted(names)))
    (stage / MANIFEST).replace(folder / MANIFEST)


@contextmanager
def staged(folder: Path, names: set[str]) -> Iterator[Path]:
    """Gives a scratch folder in which to write `names`, and moves them into place on success."""
    shown = words.printable(str(folder))
    try:
        old = _own_files(folder)
        paths = {name: folder / name for name in sorted(names - old)}
        if foreign := [name for name, path in paths.items() if path.exists() or path.is_symlink()]:
            raise BadInput(
                f"{shown} already has {words.listing(foreign, most=3)}, which bench_report did not "
                "write; choose another --out"
            )
        (folder / "figures").mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=f"{MANIFEST}-", dir=folder)
    except OSError as error:
        raise BadInput(f"cannot write to {shown}: {error.strerror}") from None
    with scratch:
        stage = Path(scratch.name)
        (stage / "figures").mkdir()
        yield stage
        # Listed first, so that a run killed here leaves nothing that the next would refuse.
        _record(folder, stage, old | names)
        for name in sorted(names):
            (stage / name).replace(folder / name)
        for name in old - names:
            (folder / name).unlink(missing_ok=True)
        _record(folder, stage, names)
