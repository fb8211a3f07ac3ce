#!/bin/bash
# Times the readers of scientific formats beside MDAnalysis, ASE and gemmi. See README.md, or --help.
set -euo pipefail
here=$(dirname "$0")
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH="$here/../peers"
python=${READING_PYTHON:-$(python3 -c 'import install; print(install.readers_python())')}
exec "$python" "$here/reading/timing.py" "$@"
