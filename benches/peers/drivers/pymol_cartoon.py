"""PyMOL's ray-traced cartoon of a structure: `pymol_cartoon.py FILE OUT.png`."""

import sys

from pymol import cmd, finish_launching, util

SIZE = 1920, 1080


def main(structure: str, picture: str) -> None:
    finish_launching(["pymol", "-cqk"])
    cmd.load(structure)
    cmd.hide("everything", "solvent")
    util.cbc("polymer")
    cmd.bg_color("white")
    cmd.viewport(*SIZE)
    cmd.orient()
    cmd.png(picture, *SIZE, ray=1)
    cmd.quit()


if __name__ == "__main__":
    main(*sys.argv[1:])
