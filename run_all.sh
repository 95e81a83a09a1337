#!/usr/bin/env bash
# Sets up .venv, then checks, times and reports every MPI stack that is found.
#
#   ./run_all.sh [--install] [options of `fencepost run`]
#
# --install first adds MPICH, Open MPI, gnuplot and the build tools, where they are missing.
set -u
root=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"

options=()
# shellcheck disable=SC2119  # it needs no further packages
for word; do
    if [[ $word == --install ]]; then install_system; else options+=("$word"); fi
done
set_up_venv ""
exec "$venv/bin/python" -m fencepost.run_all "${options[@]}"
