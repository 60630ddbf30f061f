"""The set-up of the scripts, in a copy, on a PATH that holds only what a test lays out."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench_program import ROOT

BASICS = ("bash", "chmod", "env", "id", "ln", "mkdir", "mktemp", "mv", "rm", "sed", "sort")


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        shutil.copy(ROOT / "pyproject.toml", folder)
        for name in ("first", "second"):
            (folder / name).mkdir()
        for tool in BASICS:
            (folder / "second" / tool).symlink_to(shutil.which(tool))

    def tool(self, path, script):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)
        return file

    def python(self, path, *, minor=None, packages=None):
        """This Python, posing as another version or with other packages first on its path."""
        site = self.folder / f"site-{Path(path).name}"
        site.mkdir()
        if minor:
            (site / "sitecustomize.py").write_text(f"import sys\nsys.version_info = (3, {minor})\n")
        for name, version in (packages or {}).items():
            (site / f"{name}.py").touch()
            (site / f"{name}.dist-info").mkdir()
            (site / f"{name}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        return self.tool(path, f'PYTHONPATH="{site}" exec "{sys.executable}" "$@"')

    def run(self, commands):
        return subprocess.run(
            ["bash", "-euo", "pipefail", "-c", f"source scripts/setup.bash; {commands}"],
            cwd=self.folder,
            env={"PATH": f"{self.folder}/first:{self.folder}/second"},
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path / "a checkout")


SHOW_INSTALLS = 'pip_install() { echo "pip $*"; }; '
FIND_PYTHON = SHOW_INSTALLS + 'find_python matplotlib .; echo "$python"'


@pytest.mark.parametrize("version", ["3.6.0", "3.10.1"])
def test_a_python_that_suits_is_used_and_nothing_is_installed(checkout, version):
    python = checkout.python("first/python3", packages={"matplotlib": version})
    assert checkout.run(FIND_PYTHON).stdout == f"{python}\n"
    assert not (checkout.folder / ".venv").exists()


def test_the_written_command_runs_this_checkout_from_any_folder(checkout):
    checkout.tool(".venv/bin/python", 'echo "$PYTHONPATH"; printf "%s\\n" "$@"; exit 4')
    done = checkout.run(
        "python=.venv/bin/python; write_cumem_command first/cumem; cd second; env cumem plot 'a b'"
    )
    assert done.stdout.splitlines() == [f"{checkout.folder}/plots", "-m", "cumem", "plot", "a b"]
    assert done.returncode == 4


def test_ubuntus_matplotlib_is_passed_over(checkout):
    checkout.python("first/python3", packages={"matplotlib": "3.5.1"})
    assert checkout.run(FIND_PYTHON).stdout == "pip --editable .\n.venv/bin/python\n"


def test_rhels_python_is_passed_over_for_a_numbered_one(checkout):
    checkout.python("first/python3", minor=9, packages={"matplotlib": "3.9"})
    python = checkout.python("second/python3.11", packages={"matplotlib": "3.9"})
    assert checkout.run(FIND_PYTHON).stdout == f"{python}\n"


def test_with_rhels_python_alone_dnf_is_asked_for_another(checkout):
    checkout.python("first/python3", minor=9)
    checkout.tool("stock/python3.12", 'if [ "$1 $2" = "-m venv" ]; then mkdir "$3"; fi')
    checkout.tool("first/dnf", 'mv "stock/$4" second/')
    checkout.tool("first/sudo", 'exec "$@"')
    assert checkout.run("make_venv").returncode == 0
    assert (checkout.folder / ".venv").is_dir()


def test_with_rhels_python_and_conda_one_is_installed_into_the_checkout(checkout):
    checkout.python("first/python3", minor=9)
    checkout.tool("stock/bin/python", 'if [ "$1 $2" = "-m venv" ]; then mkdir "$3"; fi')
    checkout.tool("second/conda", '[ "$1" = create ] && mkdir .deps && mv stock "$5"')
    assert checkout.run("make_venv").returncode == 0
    assert (checkout.folder / ".venv").is_dir()


def test_with_no_way_to_a_newer_python_it_says_what_to_do(checkout):
    checkout.python("first/python3", minor=9)
    done = checkout.run("find_python matplotlib .")
    assert done.returncode == 1
    assert "Python 3.10 or later" in done.stderr


def test_a_venv_that_is_too_old_is_moved_aside_whole(checkout):
    checkout.python(".venv/bin/python", minor=9)
    (checkout.folder / ".venv/mine").write_text("kept")
    checkout.tool("first/python3", 'if [ "$1 $2" = "-m venv" ]; then mkdir "$3"; fi')
    assert checkout.run("make_venv").returncode == 0
    (mine,) = checkout.folder.glob(".venv-old*/.venv/mine")
    assert mine.read_text() == "kept"
    assert list((checkout.folder / ".venv").iterdir()) == []


def test_pip_is_kept_inside_the_venv(checkout):
    checkout.tool(".venv/bin/python", 'echo "$PIP_USER,$PIP_TARGET,$PYTHONPATH" >&2')
    done = checkout.run("export PIP_USER=1 PIP_TARGET=/t PYTHONPATH=/opt/ros; pip_install x")
    assert done.stderr.endswith("\n0,,\n")


def test_a_newer_cmake_further_along_the_path_comes_without_its_neighbours(checkout):
    checkout.tool("first/cmake", "echo cmake version 3.22.1")
    checkout.tool("first/g++", "echo yours")
    checkout.tool("second/cmake", "echo cmake version 4.0.3")
    checkout.tool("second/g++", "echo another")
    done = checkout.run(SHOW_INSTALLS + "need_cmake; cmake --version; g++")
    assert done.stdout == "cmake version 4.0.3\nyours\n"


def test_with_only_ubuntus_cmake_a_newer_one_is_installed(checkout):
    checkout.tool("first/cmake", "echo cmake version 3.22.1")
    checkout.tool("stock/bin/cmake", "echo cmake version 4.1.0")
    done = checkout.run("pip_install() { mv stock .venv; }; need_cmake; cmake --version")
    assert done.stdout == "cmake version 4.1.0\n"


def test_ubuntus_nvcc_is_passed_over(checkout):
    checkout.tool("first/nvcc", "echo Cuda compilation tools, release 11.5, V11.5.119")
    nvcc = checkout.tool("second/nvcc", "echo Cuda compilation tools, release 12.2, V12.2.140")
    assert checkout.run('need_nvcc; echo "$CUDACXX"').stdout == f"{nvcc}\n"


def test_a_library_that_cmake_lacks_comes_from_the_system(checkout):
    checkout.tool("first/nvcc", "echo release 12.2")
    for tool in ("g++", "make"):
        checkout.tool(f"first/{tool}", "true")
    lacks_fmt = '[ -z "$(sed -n /fmt/p "$2/CMakeLists.txt")" ] || [ -e fmt-devel ]'
    checkout.tool("first/cmake", f'[ "$1" = --version ] && echo version 3.30 || {lacks_fmt}')
    checkout.tool("first/dnf", 'mkdir "$4"')
    checkout.tool("first/sudo", 'exec "$@"')
    assert checkout.run("set_up_toolchain").returncode == 0
    assert [path.name for path in checkout.folder.glob("*-devel")] == ["fmt-devel"]


CUDA_12_2, CUDA_13 = "50 61 75 80 86 87 89 90", "75 80 86 87 89 90 100 120"


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")
@pytest.mark.parametrize(
    ("toolkit", "gpus", "built_for"),
    [
        (CUDA_13, "6.1 9.0 9.0", "90"),
        (CUDA_12_2, "6.1 9.0", "61;90"),
        (CUDA_12_2, "12.0", "90"),
        (CUDA_13, "12.0 8.9", "120;89"),
        (CUDA_13, "6.1", "75"),
        (CUDA_13, "N/A", "75"),
    ],
)
def test_the_build_is_for_the_gpus_that_the_toolkit_knows(checkout, toolkit, gpus, built_for):
    nvcc = checkout.tool("first/nvcc", f"printf 'compute_%s\\n' {toolkit}")
    checkout.tool("first/nvidia-smi", f"printf '%s\\n' {gpus}")
    script = checkout.folder / "probe.cmake"
    script.write_text(
        "cmake_policy(VERSION 3.22)\n"
        f'include("{ROOT}/cmake/native_architectures.cmake")\n'
        'cumem_native_architectures(chosen)\nmessage(STATUS "${chosen}")\n'
    )
    done = subprocess.run(
        ["cmake", f"-DCMAKE_CUDA_COMPILER={nvcc}", "-P", script],
        env={**os.environ, "PATH": f"{nvcc.parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout == f"-- {built_for}\n"
    assert ("capability 6.1" in done.stderr) == ("6.1" in gpus and toolkit == CUDA_13)
