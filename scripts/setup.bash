# shellcheck shell=bash disable=SC2034
# Sourced by the other scripts, from the repository's root. Each function uses what is installed if
# it is new enough. Otherwise it adds another, and leaves the old one as it is.

say() { printf '\n== %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }
have() { command -v "$1" >/dev/null 2>&1; }

# Each installer fails where it has no package manager, no rights or no network.

# system_install DEBIAN_PACKAGE RHEL_PACKAGE
system_install() {
  local root=(env DEBIAN_FRONTEND=noninteractive) apt=(apt-get -qq -o Acquire::Retries=1)
  [ "$(id -u)" = 0 ] || { have sudo && root=(sudo "${root[@]}"); } || return
  if have apt-get; then
    say "Installing $1"
    [ -n "${apt_updated:-}" ] || "${root[@]}" "${apt[@]}" update >&2 || true
    apt_updated=1
    "${root[@]}" "${apt[@]}" install -y --no-install-recommends --no-upgrade --no-remove "$1" >/dev/null
  else
    have dnf && say "Installing $2" && "${root[@]}" dnf -q -y install "$2" >&2
  fi
}

# need COMMAND [DEBIAN_PACKAGE [RHEL_PACKAGE]]
need() { have "$1" || system_install "${2:-$1}" "${3:-${2:-$1}}"; }

# conda_install PREFIX PACKAGE...
conda_install() {
  local conda verb=create
  [ ! -d "$1/conda-meta" ] || verb=install
  conda=$(first_that have micromamba mamba conda) && say "Installing ${*:2} from conda-forge" &&
    "$conda" $verb -y -q -p "$1" --override-channels -c conda-forge "${@:2}" >&2
}

# first_that "TEST [ARGUMENT...]" PROGRAM...
# Prints the first program that passes the test. A bare name is tried all along the PATH.
first_that() {
  local program
  while read -r program; do
    $1 "$program" </dev/null 2>/dev/null && echo "$program" && return
  done < <(type -ap "${@:2}")
  return 1
}

# python_suits [MODULE...] PYTHON
python_suits() { "${!#}" scripts/suitable_python.py "${@:1:$#-1}" 2>/dev/null; }
# RHEL keeps its newer ones under their numbers.
pythons=(python3 python3.{15..10})
runtime_modules="charset_normalizer jinja2 matplotlib numpy rich scipy"

make_venv() {
  local base own=$PWD/.deps/python aside
  can_make_one() { base=$(first_that "python_suits ensurepip" "${pythons[@]}" "$own/bin/python"); }
  can_make_one || { conda_install "$own" python=3.12 && can_make_one; } ||
    { system_install python3-venv python3.12 && can_make_one; } ||
    die "Python 3.10 or later is needed, with its venv module: install python3-venv (RHEL:" \
      "python3.12), or put micromamba or conda on the PATH"
  if [ -e .venv ] || [ -L .venv ]; then
    aside=$(mktemp -d .venv-old.XXX) && mv .venv "$aside/" || return
    say "The .venv here is too old or broken, and is now in $aside"
  fi
  "$base" -m venv .venv >&2
}

pip_install() {
  python_suits pip .venv/bin/python || make_venv || return
  say "Installing with .venv's pip: $*"
  # Each of these would have pip look, or write, outside .venv.
  env -u PYTHONPATH -u PIP_TARGET -u PIP_PREFIX PIP_USER=0 \
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --retries 1 "$@" >&2
}

# find_python "MODULE..." REQUIREMENT
# Sets $python to one whose modules are new enough; failing that, installs the requirement.
find_python() {
  if ! PYTHONPATH='' first_that "python_suits $1" .venv/bin/python >/dev/null; then
    python=$(first_that "python_suits $1" "${pythons[@]}") && return
    pip_install --editable "$2" || return
  fi
  python=.venv/bin/python
  unset PYTHONPATH # Its packages would come before those of .venv.
}

# This checkout's command, by the Python that find_python chose.
package_folder=$PWD/plots
cumem() { PYTHONPATH=$package_folder${PYTHONPATH:+:$PYTHONPATH} "$python" -m cumem "$@"; }

# write_cumem_command FILE
# Saves that function as a program, so that a user need not know which Python was chosen.
write_cumem_command() {
  local python=$python
  [[ $python = /* ]] || python=$PWD/$python
  printf '#!/usr/bin/env bash\n%s\ncumem "$@"\n' \
    "$(declare -p python package_folder; declare -f cumem)" >"$1" && chmod +x "$1"
}

# Sets $python, and $pytest to the command that runs the tests: on several CPUs, if it can.
find_pytest() {
  find_python "$runtime_modules hypothesis markdown_it pytest" '.[test]' ||
    die "cannot install the Python packages that pyproject.toml names"
  pytest=("$python" -m pytest -q)
  # A file's tests stay in one process, where they share its slow fixtures.
  ! python_suits xdist "$python" || pytest+=(--numprocesses=auto --maxprocesses=4 --dist=loadfile)
}

# Sets $python to one that can build memory/python, and $python_headers to the folder of Python.h.
find_wheel_builder() {
  find_python "build nanobind numpy pip pytest scikit_build_core" '.[test]' ||
    die "cannot install the Python packages that pyproject.toml names"
  python_headers=$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')
  local version=${python_headers##*/}
  [ -f "$python_headers/Python.h" ] || system_install "$version-dev" "$version-devel" ||
    die "Python.h is needed: install $version-dev (RHEL: $version-devel)"
}

version_of() { "$1" --version 2>/dev/null | sed -nE 's/.*(version|release) ([0-9.]+).*/\2/p'; }
# at_least VERSION PROGRAM
at_least() { printf '%s\n' "$1" "$(version_of "$2")" | sort -CV; }

# Ubuntu 22.04's own nvcc is 11.5, and comes before a newer one in /usr/local.
need_nvcc() {
  [ -z "${CUDACXX:-}" ] || return 0
  CUDACXX=$(first_that "at_least 12.0" nvcc /usr/local/cuda/bin/nvcc) ||
    die "the CUDA toolkit, 12.0 or later, is needed: put its nvcc on the PATH"
  export CUDACXX PATH=$PATH:${CUDACXX%/*}
}

# Links bring the one that is found to the front of the PATH, without its neighbours.
need_cmake() {
  local found own=$PWD/.venv/bin/cmake
  found=$(first_that "at_least 3.24" cmake "$own") || { pip_install 'cmake>=3.24' && found=$own; } ||
    die "CMake 3.24 or later is needed"
  [ "$found" != "$(type -p cmake)" ] || return 0
  mkdir -p .deps/bin && ln -sf "$found" "${found%/*}/ctest" .deps/bin/ && PATH=$PWD/.deps/bin:$PATH
}

# cmake_finds "CMAKE_PACKAGE VERSION"...
cmake_finds() (
  probe=$(mktemp -d) && trap 'rm -rf "$probe"' EXIT
  printf 'cmake_minimum_required(VERSION 3.24)\nproject(p CXX)\n' >"$probe/CMakeLists.txt"
  printf 'find_package(%s REQUIRED)\n' "$@" >>"$probe/CMakeLists.txt"
  cmake -S "$probe" -B "$probe/build" >/dev/null 2>&1
)

# A library is "CMAKE_PACKAGE VERSION:DEBIAN_PACKAGE:RHEL_PACKAGE:CONDA_PACKAGE".
googletest="GTest 1.11:libgtest-dev:gtest-devel:gtest"

# set_up_toolchain [FURTHER_LIBRARY...]
set_up_toolchain() {
  local library package debian rhel conda own=$PWD/.deps/libraries
  set -- "benchmark 1.6.1:libbenchmark-dev:google-benchmark-devel:benchmark" \
    "fmt 8.1:libfmt-dev:fmt-devel:fmt" \
    "nlohmann_json 3.10.5:nlohmann-json3-dev:json-devel:nlohmann_json" "$@"
  need_nvcc
  { need g++ g++ gcc-c++ && need make; } || die "g++ and make are needed"
  need_cmake
  export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$own
  cmake_finds "${@%%:*}" || for library in "$@"; do
    IFS=: read -r package debian rhel conda <<<"$library"
    cmake_finds "$package" || { system_install "$debian" "$rhel" && cmake_finds "$package"; } ||
      { conda_install "$own" "$conda" && cmake_finds "$package"; } ||
      die "$package or later is needed: install $debian, or EPEL's $rhel, or put micromamba or" \
        "conda on the PATH, or name its folder in CMAKE_PREFIX_PATH"
  done
  # conda-forge's libraries need its libstdc++, which is newer than RHEL 9's.
  [ ! -d "$own/lib" ] || export LDFLAGS="${LDFLAGS:-} -L$own/lib -Wl,-rpath,$own/lib"
}

# For our own checks. A user's compiler may know warnings that ours do not.
strict_options=(-DCUMEM_BUILD_TESTS=ON -DCUMEM_WARNINGS_AS_ERRORS=ON)

# configure FOLDER [CMAKE_OPTION...]
configure() {
  cmake -S . -B "$1" --log-level=WARNING -DCMAKE_CUDA_ARCHITECTURES="${CUDAARCHS:-native}" \
    -DCMAKE_RULE_MESSAGES=OFF "${@:2}" >&2
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
  say "Building $1"
  configure "$1" -DCMAKE_UNITY_BUILD=ON "${@:3}" &&
    cmake --build "$1" --target "$2" --parallel "$(nproc)" >&2
}
