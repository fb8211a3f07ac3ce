"""F3D's preview of a model, without a display or a GPU: `f3d_preview.py MODEL OUT.png`."""

import sys

import f3d

OPTIONS = {
    "render.effect.antialiasing.mode": "ssaa",
    "render.effect.ambient_occlusion": True,
    "render.effect.tone_mapping": True,
    "render.hdri.ambient": True,
}


def main(model: str, picture: str) -> None:
    engine = f3d.Engine.create_osmesa()
    engine.window.size = 1920, 1080
    engine.options.update(OPTIONS)
    engine.scene.add(model)
    engine.window.render_to_image().save(picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
