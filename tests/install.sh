#!/bin/bash
# Checks the ways to install Raylume, on what is committed. It takes several whole builds, so tests/run.sh leaves it out.
#   tests/install.sh [targets] [static] [crate] [git]        all of them by default
# `targets` asks rustup for any standard library that the compiler on the PATH lacks; conda-forge's rust-std-* serve too.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD builds=${CARGO_TARGET_DIR:-$PWD/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf '3\n\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n' >"$scratch/water.xyz"

# Runs the command that is given on a preset and on a data file, away from the checkout.
renders() (
  cd "$scratch"
  rm -f preset.png water.png
  "$@" render --preset showcase --size 160x90 -o preset.png
  "$@" render water.xyz --size 160x90 -o water.png
  [[ -s preset.png && -s water.png ]]
)

installs() {
  cargo install --debug --locked --force --target-dir "$builds" --root "$scratch/installed" "$@"
  renders "$scratch/installed/bin/raylume"
}

check_targets() {
  for target in ${TARGETS:-aarch64-unknown-linux-gnu x86_64-pc-windows-msvc aarch64-apple-darwin}; do
    [[ -d $(rustc --print sysroot)/lib/rustlib/$target ]] || rustup target add "$target"
    # With Rust 1.94, set CHECK_OPTIONS="--ignore-rust-version --no-default-features --features cli": the viewer needs 1.95.
    cargo check --locked ${CHECK_OPTIONS-} --target "$target"
  done
}

check_static() {
  cargo rustc --locked --bin raylume -- -C target-feature=+crt-static
  cp "$builds/debug/raylume" "$scratch"
  local enter=(chroot)
  ((EUID == 0)) || enter=(unshare --map-root-user chroot)
  renders "${enter[@]}" "$scratch" /raylume
}

check_crate() {
  cargo package --locked --no-verify
  tar -xf "$builds/package/raylume-$(cargo pkgid | sed 's/.*[#@]//').crate" -C "$scratch"
  installs --path "$scratch"/raylume-*/
}

check_git() {
  installs --git "file://$checkout" --rev "$(git rev-parse HEAD)"
}

(($#)) || set -- targets static crate git
for check in "$@"; do
  "check_$check"
  echo "$check: passed"
done
