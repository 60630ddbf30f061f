# shellcheck shell=bash disable=SC2034
# Python, and its packages in .venv.

runtime_modules="charset_normalizer jinja2 matplotlib numpy rich scipy"

# python_suits PYTHON [MODULE...]
python_suits() { "$1" scripts/suitable_python.py "${@:2}" 2>/dev/null; }

# Prints the first Python on the PATH that suits. RHEL keeps its newer ones under their numbers.
installed_python() {
  local candidate
  while read -r candidate; do
    python_suits "$candidate" "$@" && echo "$candidate" && return
  done < <(type -ap python3 python3.{15..10})
  return 1
}

# Prints a Python that is new enough and can make a .venv, which on Debian takes a further package.
recent_python() {
  local own=$PWD/.deps/python
  installed_python ensurepip && return
  if python_suits "$own/bin/python" || conda_install "$own" python=3.12; then
    echo "$own/bin/python"
  else
    system_install python3-venv python3.12 && installed_python ensurepip
  fi
}

make_venv() {
  local base aside
  base=$(recent_python) ||
    die "Python 3.10 or later is needed, with its venv module: install python3-venv (RHEL:" \
      "python3.12), or put micromamba or conda on the PATH"
  if [ -e .venv ] || [ -L .venv ]; then
    aside=$(mktemp -d .venv-old.XXX)
    say "The .venv here is too old or broken, and is now in $aside"
    mv .venv "$aside/"
  fi
  "$base" -m venv .venv >&2
}

pip_install() {
  python_suits .venv/bin/python pip || make_venv || return
  say "Installing with .venv's pip: $*"
  # Each of these would have pip look, or write, outside .venv.
  env -u PYTHONPATH -u PIP_TARGET -u PIP_PREFIX PIP_USER=0 \
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --retries 1 "$@" >&2
}

# find_python "MODULE..." REQUIREMENT
# Sets $python to one whose modules are new enough; failing that, installs the requirement.
# shellcheck disable=SC2086
find_python() {
  if ! PYTHONPATH='' python_suits .venv/bin/python $1; then
    python=$(installed_python $1) && return
    pip_install --editable "$2" || return
  fi
  python=.venv/bin/python
  unset PYTHONPATH # Its packages would come before those of .venv.
}

# This checkout's command, by the Python that find_python chose.
package_folder=$PWD/plots
cumem() { PYTHONPATH=$package_folder${PYTHONPATH:+:$PYTHONPATH} "$python" -m cumem "$@"; }

# Sets $python, and $pytest to the command that runs the tests: on several CPUs, if it can.
find_pytest() {
  find_python "$runtime_modules hypothesis markdown_it pytest" '.[test]' ||
    die "cannot install the Python packages that pyproject.toml names"
  pytest=("$python" -m pytest -q)
  # A file's tests stay in one process, where they share its slow fixtures.
  ! "$python" -c "import xdist" 2>/dev/null ||
    pytest+=(--numprocesses=auto --maxprocesses=4 --dist=loadfile)
}
