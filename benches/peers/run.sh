#!/bin/bash
# Times Raylume's CPU back end beside other renderers. See README.md, or --help.
set -euo pipefail
command -v python3 >/dev/null || { echo "error: python3 (3.11 or later) is missing" >&2; exit 1; }
export PYTHONDONTWRITEBYTECODE=1
exec python3 "$(dirname "$0")/compare.py" "$@"
