"""OVITO's default ray-traced figure of a particle file: `ovito_figure.py FILE OUT.png`."""

import sys

from ovito.io import import_file
from ovito.vis import TachyonRenderer, Viewport

SIZE = 1920, 1080


def main(particles: str, picture: str) -> None:
    import_file(particles).add_to_scene()
    view = Viewport(type=Viewport.Type.Ortho, camera_dir=(-2, -1.3, -1))
    view.zoom_all(SIZE)
    view.render_image(size=SIZE, filename=picture, renderer=TachyonRenderer())


if __name__ == "__main__":
    main(*sys.argv[1:])
