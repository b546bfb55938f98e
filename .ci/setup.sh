# Shared by the run scripts: installing packages and building. Source it; it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=.build/release
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
library_packages=(g++ cmake ninja-build libeigen3-dev)
example_packages=(libcli11-dev zlib1g-dev libutf8proc-dev libstb-dev libopenmpi-dev openmpi-bin)

# Installs the Debian packages that are missing. Without apt, or the right to use it, CMake fetches the libraries.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local missing=() as_root=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    >/dev/null || echo "apt could not install them; going on with what is here."
}

# configure FOLDER [CMAKE_ARGUMENT...]
configure() {
  local folder=$1
  shift
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=Ninja; fi
  cmake -S . -B "$folder" -DLATENT_WERROR="${LATENT_WERROR:-OFF}" "$@" >/dev/null
}

# Installs a package from conda-forge: conda_create FOLDER PACKAGE
conda_create() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) || { echo "$2 needs micromamba, mamba or conda." && return 1; }
  echo "Installing $2 from conda-forge into $1"
  "$conda" create --quiet --yes --prefix "$PWD/$1" --channel conda-forge "$2"
}

# Makes a Python environment from a requirements file: python_environment FOLDER REQUIREMENTS
python_environment() {
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  [[ -x $1/bin/pip ]] || python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
}

# Builds the Python package as a wheel, and installs that: install_wheel ENVIRONMENT
install_wheel() {
  "$1/bin/python" -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null || install_packages python3-dev
  rm -rf .build/wheel
  "$1/bin/pip" wheel --quiet --disable-pip-version-check --no-deps --wheel-dir .build/wheel -Cbuild-dir="$PWD/.build/python" examples/python
  "$1/bin/pip" install --quiet --disable-pip-version-check --no-deps --force-reinstall .build/wheel/latent-*.whl
}

# Writes the Free On-line Dictionary of Computing to a file, an entry a line. Fails where it is not to be had.
write_foldoc() {
  local dictionary=/usr/share/dictd/foldoc.dict.dz
  install_packages dict-foldoc
  [[ -r $dictionary ]] || return 1
  # An entry starts with its headwords, the only lines that are not indented.
  gzip -dc <"$dictionary" |
    awk '/^[^ \t]/ && body { print ""; body = 0 } /^[ \t]/ { body = 1 } { printf "%s ", $0 } END { print "" }' >"$1"
}
