"""These tests are of the installed package: scripts/test builds it and puts it on the path."""

import pytest

from gpus import CuPy, Torch, has_gpu


def _or_skip(kind):
    if not has_gpu():
        pytest.skip("needs a GPU")
    return kind(pytest.importorskip(kind.name))


@pytest.fixture(params=[Torch, CuPy], ids=lambda kind: kind.name)
def gpu(request):
    return _or_skip(request.param)


@pytest.fixture
def torch():
    return _or_skip(Torch).module


@pytest.fixture
def cupy():
    return _or_skip(CuPy).module
