#!/bin/bash
# Times each of Raylume's features. See README.md, or --help.
set -euo pipefail
here=$(dirname "$0")
PYTHONDONTWRITEBYTECODE=1 PYTHONPATH="$here/../peers" exec python3 "$here/survey.py" "$@"
