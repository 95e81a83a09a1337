# shellcheck shell=bash
# What run_all.sh and run_tests.sh share. They set `root` to the checkout.
: "${root:?}"
venv=$root/.venv
conda_root=$root/build/conda

fail() {
    echo "fencepost: $*" >&2
    exit 2
}

# Adds the Debian packages that are missing. Returns 1 where that can't be done.
install_debian() {
    command -v apt-get >/dev/null || return 1
    local package missing=() as_root=()
    for package; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *' installed' ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null && sudo -v || return 1
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}"
    { "${as_root[@]}" apt-get -qq update &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get -qq install --no-install-recommends "${missing[@]}" >/dev/null; } ||
        fail "apt-get couldn't install ${missing[*]}."
}

# Makes a conda-forge environment inside the checkout. Two MPI libraries can't share one.
install_conda() {
    local name=$1 conda
    shift
    [[ -d $conda_root/$name/bin ]] && return
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "--install needs apt-get with root or sudo, or else micromamba or conda."
    "$conda" create -q -y -p "$conda_root/$name" --override-channels -c conda-forge "$@" ||
        fail "$conda couldn't install $*."
}

# Installs the compiler, both MPI libraries, gnuplot, and any further Debian packages given.
install_system() {
    install_debian gcc libc6-dev cmake ninja-build python3 python3-venv gnuplot-nox \
        mpich libmpich-dev openmpi-bin libopenmpi-dev "$@" && return
    local tools=(cmake ninja gnuplot "python>=3.11")
    command -v cc >/dev/null || tools+=(c-compiler)
    install_conda tools "${tools[@]}"
    install_conda mpich mpich
    install_conda openmpi openmpi
}

use_conda_environments() {
    local folder
    for folder in "$conda_root"/{tools,mpich,openmpi}/bin; do
        if [[ -d $folder ]]; then PATH=$PATH:$folder; fi
    done
}

find_python() {
    local python
    for python in python3 python3.{14,13,12,11} "$conda_root/tools/bin/python3"; do
        if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    fail "Python 3.11 or later is needed, with its venv module: --install adds it."
}

# Makes .venv hold the package, with the extras in $1 (as in "[dev]"). Needs no network once it does.
set_up_venv() {
    local wanted stamp=$venv/installed${1:+-dev} python packages=(-e "$root$1")
    use_conda_environments
    wanted="$root $(cksum <"$root/pyproject.toml")"
    [[ -x $venv/bin/python && $(cat "$stamp" 2>/dev/null) == "$wanted" ]] && return
    echo "Setting up $venv"
    python=$(find_python) || exit
    command -v cmake >/dev/null || packages+=(cmake ninja)
    { "$python" -m venv "$venv" &&
        "$venv/bin/python" -m pip install -q --disable-pip-version-check "${packages[@]}"; } ||
        fail "pip couldn't set up $venv."
    echo "$wanted" | tee "$venv/installed" >"$stamp"
}
