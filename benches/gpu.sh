#!/bin/bash
# Takes every figure of the GPU back end in one run: benches/gpu.sh [FILE...]
#
# It builds Raylume, checks that the back ends agree, runs the GPU tests, and times the presets, the benchmark scenes
# and each FILE. Then it times the scenes under each tuning of the shader, and through Mitsuba on CUDA if that is there.
#
#   OUT      the folder for the log and the JSON reports (target/gpu-figures)
#   RAYLUME  a binary to time, in place of building and testing one
#   SCENES   the benchmark scenes, between spaces; they need a PYTHON that has numpy
#   PYTHON   by default that of benches/peers, else python3; `pip install numpy mitsuba` serves both uses
#   OPTIONS  more options for `raylume bench`, such as `--size 320x180`
#   REPEAT   the frames to time (20)
set -uo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
out=${OUT:-$root/target/gpu-figures}
python=${PYTHON:-$(command -v "${PEERS_HOME:-$HOME/.cache/raylume-peers}/env/venv/bin/python" || echo python3)}
read -ra names <<<"${SCENES-studio studio_soft sphereflake particles particles_ao mesh}"
read -ra options <<<"${OPTIONS:-}"
repeat=${REPEAT:-20}
tunings=(8x4 8x16 8x32 private-stack bounded-loops)
failures=()
export PYTHONDONTWRITEBYTECODE=1

mkdir -p "$out/scenes" || exit 1
exec > >(tee "$out/log.txt") 2>&1

# A step that fails costs no other step its figures.
step() {
  printf '\n== %s\n' "$1"
  "${@:2}" || failures+=("$1")
}

bench() {
  "$raylume" bench --backend gpu --json --repeat "$repeat" "${options[@]}" "${@:2}" >"$out/$1.json" &&
    "$python" "$root/benches/gpu_table.py" "$out/$1.json"
}

tuned_bench() {
  RAYLUME_GPU_TUNING=$1 bench "tuning-$1" "${scenes[@]}"
}

write_scene() {
  "$python" "$root/benches/peers/write_scenes.py" "$out/scenes/$1".{toml,bin} && scenes+=("$out/scenes/$1.toml")
}

mitsuba() {
  local figures
  figures=$("$python" "$root/benches/peers/drivers/mitsuba_whitted.py" "$out/scenes/$1".{bin,ppm} \
    --variant cuda_ad_rgb --frames "$repeat") || return
  echo "best kernel, in seconds: $(sed -n 's/^@render=//p' <<<"$figures" | sort -g | head -1)"
}

raylume=${RAYLUME:-$root/target/release/raylume}
if [[ -z ${RAYLUME:-} ]]; then
  cargo build --release --locked --manifest-path "$root/Cargo.toml" || exit 1
  step "tests" cargo test --locked --manifest-path "$root/Cargo.toml" --lib --test suite -- gpu:: render:: kernel::
fi
step "devices" "$raylume" devices

scenes=("$@")
for name in "${names[@]}"; do step "write $name" write_scene "$name"; done
for scene in "${scenes[@]}"; do step "check $scene" "$raylume" check "$scene" --size 320x180; done

# The driver's own cache would hide the time of compiling.
export MESA_SHADER_CACHE_DISABLE=true __GL_SHADER_DISK_CACHE=0
step "presets" bench presets
if ((${#scenes[@]})); then
  step "scenes" bench scenes "${scenes[@]}"
  for tuning in "${tunings[@]}"; do step "tuning $tuning" tuned_bench "$tuning"; done
fi

if "$python" -c 'import mitsuba; mitsuba.set_variant("cuda_ad_rgb")' 2>/dev/null; then
  for name in "${names[@]}"; do [[ $name == mesh ]] || step "Mitsuba on $name" mitsuba "$name"; done
else
  printf '\nMitsuba was left out: %s has no working cuda_ad_rgb.\n' "$python"
fi

printf '\nThe log and the reports are in %s\n' "$out"
((${#failures[@]} == 0)) || { printf 'failed: %s\n' "${failures[@]}"; exit 1; }
