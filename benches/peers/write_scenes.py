"""Writes scene files. The suffix chooses the format, and the name the scene: `write_scenes.py out/studio.toml`."""

import functools
import sys
from pathlib import Path

from scenes import to_drivers, to_povray, to_raylume, to_tachyon
from scenes.catalogue import SCENES

WRITERS = {".toml": to_raylume.write, ".bin": to_drivers.write, ".pov": to_povray.write, ".dat": to_tachyon.write}


def main() -> None:
    make = functools.cache(lambda name: SCENES[name]())
    for path in map(Path, sys.argv[1:]):
        WRITERS[path.suffix](make(path.stem), path)


if __name__ == "__main__":
    main()
