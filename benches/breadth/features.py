"""What is timed: a name for each case, and the arguments that it gives `raylume`."""

from inputs.shapes import LIGHTS, SHAPES

# A picture so small that only reading and building count.
GLANCE = "--size 160x90 --samples 1 -o out.png"
STILL = "--samples 4 -o out.png"
FRAMES = "--size 640x360 --samples 1 -o frame-####.png"
FLAT = "render --preset showcase --samples 1"
EIGHT_K = f"{FLAT} --size 7680x4320"
MODEL = "--set models.0"

READ = [
    *(f"million.{ending}" for ending in ("xyz", "extxyz", "dump", "gro", "pdb", "cif", "dump.gz", "cif.gz")),
    *("bare.obj", "full.obj", "text.stl", "binary.stl", "text.ply", "binary.ply", "cloud.ply"),
    *("plain.glb", "textured.glb", "spheres-100000.toml"),
]
VIEWED = ["spheres-100000.toml", "million.dump", "textured.glb"]

COMMANDS = {
    "start/auto": f"render --preset single {GLANCE}",
    "start/cpu": f"render --preset single {GLANCE} --backend cpu",
    "start/molecule": f"render cell.extxyz {GLANCE}",
    "shader/single": f"render --preset single {GLANCE} --backend gpu",
    "shader/showcase": f"render --preset showcase {GLANCE} --backend gpu",
    "shader/textured": f"render textured.glb {GLANCE} --backend gpu",
    **{f"read/{name}": f"render {name} {GLANCE}" for name in READ},
    **{
        f"read/{name}": f"render --preset single --set sky.map={name} {GLANCE}" for name in ("sky-8k.hdr", "sky-8k.exr")
    },
    "read/toml-changed": f"render spheres-100000.toml --set spheres.7.radius=1 {GLANCE}",
    "read/toml-faulty": f"! render faulty.toml {GLANCE}",
    "atoms/figure": f"render million.dump {STILL}",
    "atoms/bonds": f"render carbide.extxyz {MODEL}.style=ball-and-stick {STILL}",
    "atoms/replicate": f"render cell.extxyz {MODEL}.replicate=40,40,40 {MODEL}.style=spheres {GLANCE}",
    "atoms/filter": f"render million.dump {MODEL}.filters=[{{column='c_pe',max=-3.5}}] {GLANCE}",
    "atoms/coordination": f"render million.dump {MODEL}.color_by=coordination {GLANCE}",
    "atoms/structure": f"render million.dump {MODEL}.color_by=structure {GLANCE}",
    "atoms/surface": f"render capsid.xyz {MODEL}.style=surface {MODEL}.radius=1.7 {GLANCE}",
    "atoms/cartoon": f"render capsid.gro {MODEL}.style=cartoon {GLANCE}",
    "atoms/protein-surface": f"render capsid.gro {GLANCE}",
    "volume/isosurface": f"render waves.mrc {GLANCE}",
    **{f"volume/{name}": f"info waves.{name} {MODEL}.isosurfaces=[]" for name in ("cube", "chgcar", "mrc")},
    "atoms/legend": f"render long.dump {MODEL}.color_by=c_pe {MODEL}.axes=true {MODEL}.label=step {STILL}",
    "atoms/outline": f"render long.dump {MODEL}.outline=true {STILL}",
    **{
        f"shape/{table}-{count}": f"render {table}-{count}.toml {STILL}" for table in SHAPES for count in (200, 100_000)
    },
    "shape/mesh": f"render plain.glb {STILL}",
    "shape/textured": f"render textured.glb {STILL}",
    **{f"light/{kind}": f"render {kind}-2.toml {STILL}" for kind in LIGHTS},
    **{f"light/{kind}-256": f"render {kind}-256.toml --samples 1 -o out.png" for kind in ("point", "ranged", "spot")},
    "light/sky": f"render spheres-200.toml --set sky.map=studio {STILL}",
    "optics/glass": f"render glass.toml {STILL}",
    "optics/lens": f"render spheres-200.toml --set camera.aperture=0.4 {STILL}",
    "optics/lens-atoms": f"render million.dump --set camera.aperture=8 {STILL}",
    **{f"write/{kind}": f"{FLAT} -o out.{kind}" for kind in ("png", "exr")},
    **{f"write/{kind}-8k": f"{EIGHT_K} -o out.{kind}" for kind in ("png", "exr", "jpg", "webp")},
    "write/layers": "render --preset lights --samples 1 --layers -o out.exr",
    "write/aov": f"{FLAT} --aov depth,normal,id -o out.exr",
    "sequence/turntable": f"render --preset showcase --turntable 60 {FRAMES}",
    "sequence/film": "render --preset showcase --turntable 60 --size 640x360 --samples 1 -o out.mp4",
    "sequence/first": f"render long.dump --frames 0..60 {FRAMES}",
    "sequence/turning": f"render long.dump --frames 0..5 --turntable 400 {FRAMES}",
    **{f"sequence/last-{name}": f"render {name} --frames 195..200 {FRAMES}" for name in ("long.dump.gz", "long.pdb")},
    "sequence/late-still": f"render long.dump {MODEL}.frame=399 {GLANCE}",
    **{f"info/{name}": f"info {name}" for name in ("million.dump", "long.dump", "plain.glb")},
    **{f"probe/{name}": f"probe {name} --from 0,0,-1 -o out.png" for name in ("million.dump", "plain.glb")},
    "viewer/showcase": "bench --viewer --json --preset showcase",
    **{f"viewer/{name}": f"bench --viewer --json --samples 1 {name}" for name in VIEWED},
}
