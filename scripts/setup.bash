# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts, from the repository's root. Each function uses what is installed,
# and installs only what is lacking.

runtime_modules="charset_normalizer, jinja2, matplotlib, numpy, rich, scipy"

# Each library is "CMAKE_PACKAGE VERSION:DEBIAN_PACKAGE:CONDA_PACKAGE".
libraries=(
  "benchmark 1.7:libbenchmark-dev:benchmark"
  "fmt 9:libfmt-dev:fmt"
  "nlohmann_json 3.11:nlohmann-json3-dev:nlohmann_json"
)
googletest="GTest 1.10:libgtest-dev:gtest"
test_options=(-DCUMEM_BUILD_TESTS=ON -DCUMEM_WARNINGS_AS_ERRORS=ON)

say() { printf '\n== %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

apt_install() {
  have apt-get || return 1
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=1)
  if [ "$(id -u)" != 0 ]; then
    have sudo || return 1
    apt=(sudo "${apt[@]}")
  fi
  say "Installing $*"
  [ -n "${apt_updated:-}" ] || "${apt[@]}" update >&2 || true
  apt_updated=1
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# need COMMAND [PACKAGE]
need() { have "$1" || apt_install "${2:-$1}"; }

conda_install() {
  local prefix=$1 conda verb=create
  shift
  [ ! -d "$prefix/conda-meta" ] || verb=install
  for conda in micromamba mamba conda; do
    have "$conda" || continue
    say "Installing $* from conda-forge"
    "$conda" "$verb" -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2
    return
  done
  return 1
}

pip_install() {
  if [ ! -x .venv/bin/pip ]; then
    python3 -m venv .venv >/dev/null 2>&1 || { apt_install python3-venv && python3 -m venv .venv; } ||
      return 1
  fi
  say "Installing $* into .venv"
  .venv/bin/pip install --quiet --disable-pip-version-check --retries 1 "$@" >&2
}

# Sets $python to one that has the modules; failing that, installs the requirement. Fails offline.
find_python() {
  local modules=$1 requirement=$2
  need python3 || die "Python 3.10 or later is needed"
  for python in .venv/bin/python python3; do
    "$python" -c "import $modules" 2>/dev/null && return
  done
  python=.venv/bin/python
  pip_install --editable "$requirement"
}

cmake_is_recent() {
  have cmake && printf '3.24\n%s\n' "$(cmake --version | awk 'NR == 1 { print $3 }')" | sort -CV
}

# cmake_finds "CMAKE_PACKAGE VERSION"...
cmake_finds() {
  local probe status=0
  probe=$(mktemp -d)
  {
    printf 'cmake_minimum_required(VERSION 3.24)\nproject(p CXX)\n'
    printf 'find_package(%s REQUIRED)\n' "$@"
  } >"$probe/CMakeLists.txt"
  cmake -S "$probe" -B "$probe/build" >/dev/null 2>&1 || status=1
  rm -rf "$probe"
  return $status
}

# need_libraries LIBRARY...
need_libraries() {
  local library package debian conda
  cmake_finds "${@%%:*}" && return
  for library in "$@"; do
    IFS=: read -r package debian conda <<<"$library"
    cmake_finds "$package" || { apt_install "$debian" && cmake_finds "$package"; } ||
      { conda_install "$PWD/.deps" "$conda" && cmake_finds "$package"; } ||
      die "$package or later is needed: install $debian, or conda-forge's $conda and name it" \
        "in CMAKE_PREFIX_PATH"
  done
}

# set_up_toolchain [FURTHER_LIBRARY...]
set_up_toolchain() {
  PATH=$PATH:/usr/local/cuda/bin
  export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$PWD/.deps
  have nvcc || die "nvcc is not on the PATH: install the CUDA toolkit, 12.0 or later"
  { need g++ && need make; } || die "g++ and make are needed"
  need cmake || true
  if ! cmake_is_recent; then
    PATH=$PWD/.venv/bin:$PATH
    cmake_is_recent || pip_install cmake || die "CMake 3.24 or later is needed"
  fi
  need_libraries "${libraries[@]}" "$@"
}

# This machine's GPUs only, which builds fastest. With none, any one architecture will do.
gpu_architectures() {
  local found
  found=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    grep -E '^[0-9]+\.[0-9]$' | tr -d . | sort -u | paste -sd';') || true
  echo "${CUDAARCHS:-${found:-75}}"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  cmake -S . -B "$1" --log-level=WARNING -DCMAKE_CUDA_ARCHITECTURES="$(gpu_architectures)" \
    -DCMAKE_RULE_MESSAGES=OFF "${@:2}" >&2
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
  say "Building $1"
  configure "$1" -DCMAKE_UNITY_BUILD=ON "${@:3}" && cmake --build "$1" --target "$2" --parallel "$(nproc)" >&2
}

# Sets $python, and $pytest to the command that runs the tests: on several CPUs, if it can.
find_pytest() {
  find_python "$runtime_modules, hypothesis, pytest" '.[test]' ||
    die "cannot install the Python packages"
  pytest=("$python" -m pytest -q)
  # A file's tests stay in one process, where they share its slow fixtures.
  ! "$python" -c "import xdist" 2>/dev/null ||
    pytest+=(--numprocesses=auto --maxprocesses=4 --dist=loadfile)
}
