"""The benchmark's input files. Each is made from a seed when it is first needed, and then kept."""

import gzip
from collections.abc import Callable, Iterable
from pathlib import Path

import install

from . import atoms, images, meshes, shapes, volumes

WRITERS: dict[str, Callable[[], Iterable[str] | Iterable[bytes]]] = {
    **atoms.WRITERS,
    **images.WRITERS,
    **meshes.WRITERS,
    **shapes.WRITERS,
    **volumes.WRITERS,
}


def is_input(name: str) -> bool:
    return name.removesuffix(".gz") in WRITERS


def provide(name: str, folder: Path) -> None:
    """Any name may end in `.gz`."""
    if (folder / name).exists():
        return
    install.progress(f"writing {name}")
    draft = folder / "draft"
    with gzip.open(draft, "wb", compresslevel=6) if name.endswith(".gz") else draft.open("wb") as file:
        for part in WRITERS[name.removesuffix(".gz")]():
            file.write(part.encode() if isinstance(part, str) else part)
    draft.rename(folder / name)
