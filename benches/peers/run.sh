#!/bin/bash
# Times Raylume's CPU back end beside other renderers. See README.md, or --help.
set -euo pipefail
command -v python3 >/dev/null || { echo "error: python3 (3.11 or later) is missing" >&2; exit 1; }
export PYTHONDONTWRITEBYTECODE=1
here=$(cd "$(dirname "$0")" && pwd)
if [[ ${1:-} == paths ]]; then
  export PYTHONPATH=$here
  python=$(python3 -c 'import install; print(install.mitsuba_python())')
  exec "$python" "$here/path/compare_paths.py" "${@:2}"
fi
exec python3 "$here/compare.py" "$@"
