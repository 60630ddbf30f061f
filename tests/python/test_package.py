"""examples/downstream against cumem::memory, from each place that a user may get it."""

import shutil
import subprocess

import pytest

from bench_program import BUILD, ROOT, built, has_gpu

pytestmark = [built, pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def expect_the_example_to_work(folder, *options):
    """Returns its CMake cache."""
    run("cmake", "-S", ROOT / "examples" / "downstream", "-B", folder, *options)
    run("cmake", "--build", folder)
    command = [folder / "round_trip", folder / "weights"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    if has_gpu():
        assert (done.returncode, done.stdout) == (0, "Every weight came back.\n")
    else:
        assert (done.returncode, done.stderr[:21]) == (1, "cudaMalloc: cudaError")
    return (folder / "CMakeCache.txt").read_text()


def test_from_an_install_that_was_moved(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    headers = sorted(header.name for header in (prefix / "include" / "cumem").iterdir())
    assert headers == ["copier.h", "default_stream.h", "errors.h", "pinned_buffer.h"]
    cache = expect_the_example_to_work(tmp_path / "app", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"cumem_DIR:PATH={prefix}" in cache


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs dpkg")
def test_from_the_deb(tmp_path):
    # Finding the program's dependencies takes dpkg-dev, and says nothing of the library.
    options = ("-G", "DEB", "-D", "CPACK_DEBIAN_PACKAGE_SHLIBDEPS=OFF", "-B", tmp_path)
    run("cpack", "--config", BUILD / "CPackConfig.cmake", *options)
    (package,) = tmp_path.glob("*.deb")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root" / "usr"
    cache = expect_the_example_to_work(tmp_path / "app", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"cumem_DIR:PATH={prefix}" in cache


def test_by_fetch_content_with_none_of_the_programs_dependencies(tmp_path):
    absent = ("cumem", "benchmark", "fmt", "nlohmann_json")
    cache = expect_the_example_to_work(
        tmp_path,
        "-DCMAKE_UNITY_BUILD=ON",
        *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in absent),
    )
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
