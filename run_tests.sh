#!/usr/bin/env bash
# The project's own linters, type checker and tests.
#
#   ./run_tests.sh [--install] [options of pytest]
set -u
root=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=scripts/setup.sh
. "$root/scripts/setup.sh"
cd "$root" || exit 2

if [[ ${1-} == --install ]]; then
    shift
    install_system clang-format clang-tidy shellcheck git iproute2 environment-modules \
        slurmctld slurmd slurm-client munge chromium
fi
set_up_venv "[dev]"

status=0
scripts/lint.sh || {
    status=1
    echo "The linters found fault: see above."
}
"$venv/bin/python" -m pytest --numprocesses=2 --dist=loadfile "$@" || status=$?
exit $status
