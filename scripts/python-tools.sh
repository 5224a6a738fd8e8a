#!/usr/bin/env bash
# Installs the Python programs that make and test the wheel, and prints their folder.
set -euo pipefail

# shellcheck source=scripts/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"

venv=$CACHE/python-tools
wanted=(wheel==0.48.0 uv==0.13.8)
python=python3
programs=$venv/bin
case $(uname -s) in
Linux) wanted+=(auditwheel==6.8.2) ;;
MINGW* | MSYS*) python=python programs=$venv/Scripts ;;
esac

if [[ $(cat "$venv/installed" 2>/dev/null) != "${wanted[*]}" ]]; then
    say "installing ${wanted[*]} into $venv"
    "$python" -c 'import ensurepip' 2>/dev/null || debian python3-venv ||
        fail "install Python 3.10 or later with its venv module, and try again"
    "$python" -m venv --clear "$venv" >&2
    "$programs/python" -m pip install -q --disable-pip-version-check "${wanted[@]}" >&2
    echo "${wanted[*]}" >"$venv/installed"
fi
echo "$programs"
