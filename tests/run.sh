#!/bin/bash
# Runs every check and test, and first installs what they need: a software GPU, a virtual display, ffmpeg and the linters.
set -euo pipefail
cd "$(dirname "$0")/.."

install_packages() {
  local missing=() root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

packages=(mesa-vulkan-drivers libvulkan1 xvfb xauth xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2)
packages+=(bzip2 xz-utils zstd ffmpeg parallel time python3-jsonschema)
if command -v apt-get >/dev/null; then
  install_packages "${packages[@]}"
else
  echo "No apt-get here. The tests need this system's equivalents of: ${packages[*]}" >&2
fi

cargo fmt --check
cargo clippy --locked --all-targets -- -D warnings
cargo clippy --locked --all-targets --no-default-features --features cli -- -D warnings
cargo clippy --locked --all-targets --no-default-features -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps --lib

mapfile -t python_files < <(find . -name '*.py' -not -path './target/*' -not -path './.*')
if ((${#python_files[@]})); then
  linters=target/linters
  if [[ ! -x $linters/bin/mypy ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    python3 -m venv "$linters"
    "$linters/bin/pip" install -q ruff mypy
  fi
  "$linters/bin/ruff" check --no-cache "${python_files[@]}"
  "$linters/bin/mypy" --strict --ignore-missing-imports --cache-dir "$linters/cache" "${python_files[@]}"
fi

# Unit, integration and doc tests.
cargo test --locked

# Each example writes a picture to the path that it is given.
pictures=$(mktemp -d)
trap 'rm -rf "$pictures"' EXIT
for example in examples/*.rs; do
  name=$(basename "$example" .rs)
  "${CARGO_TARGET_DIR:-target}/debug/examples/$name" "$pictures/$name.png"
  [[ -s $pictures/$name.png ]]
done

# Without its codecs, the library reads a glTF file's fallback or says what it lacks.
cargo test --locked --lib --no-default-features --features viewer --config profile.dev.package.raylume.opt-level=0 codecs

# A program that uses the library compiles it without optimisation by default, and has only ordinary stacks.
# With an example, the dependencies keep the features that the tests built them with.
cargo build --locked --bins --example spheres --config profile.dev.package.raylume.opt-level=0
(ulimit -s 2048 && "${CARGO_TARGET_DIR:-target}/debug/raylume" render --preset showcase --size 32x18 --samples 1 \
  --backend cpu --simd sse -o "$pictures/unoptimised.png")
