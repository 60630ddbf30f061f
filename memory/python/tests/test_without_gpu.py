"""The package, and all that is settled before a GPU is needed."""

import array
import collections
import dataclasses
import re
import types
from importlib import metadata, resources
from pathlib import Path

import numpy as np
import pytest

import cumem_memory as cm
from checkpoints import write
from cumem_memory._arrays import dense_order, may_overlap_itself, view_of
from cumem_memory._nesting import walk
from gpus import OnlyCudaStream, OnlyDLPack, random, run_python

ROOT = Path(__file__).parents[3]
Pair = collections.namedtuple("Pair", "first second")


@dataclasses.dataclass(frozen=True)
class Record:
    value: object


def test_the_package_is_typed_and_has_the_projects_version():
    assert (resources.files(cm) / "py.typed").is_file()
    version = re.search(r"project\(\w+ VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert metadata.version("cumem-memory") == version


def test_the_import_starts_neither_cuda_nor_a_framework():
    run_python("""
        import sys, cumem_memory
        assert not {"torch", "cupy"} & set(sys.modules)
        assert "libcuda.so" not in open("/proc/self/maps").read()
    """)


def test_without_a_gpu_each_call_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    file = write(tmp_path / "file", {"a": random(4)})
    run_python(f"""
        import pytest, cumem_memory as cm
        for call, arguments in (
            (cm.to_device, [b"1"]),
            (cm.load_safetensors, [{str(file)!r}]),
            (cm.pinned_empty, [1, "uint8"]),
        ):
            pytest.raises(RuntimeError, call, *arguments).match("GPU")
    """)


def nested(leaf):
    return {
        "list": [leaf, (leaf, None, "text")],
        3: Pair(leaf, Record([leaf])),
        "default": collections.defaultdict(list, a=leaf),
        "ordered": collections.OrderedDict(b=leaf, a=[]),
        "deque": collections.deque([leaf], maxlen=4),
        "user": collections.UserDict(a=leaf),
    }


def test_containers_keep_their_types_and_are_not_changed():
    data = nested(1)
    result = walk(data, None, "", lambda node, *_: (lambda: 2) if node == 1 else None)()
    assert (repr(result), repr(data)) == (repr(nested(2)), repr(nested(1)))


def test_another_mapping_becomes_a_dict():
    host = random(1)
    result = cm.to_host(types.MappingProxyType({"a": host}))
    assert type(result) is dict
    assert result["a"] is host


@pytest.mark.parametrize(
    ("leaf", "shape", "dtype"),
    [
        (b"abc", (3,), "uint8"),
        (b"", (0,), "uint8"),
        (bytearray(5), (5,), "uint8"),
        (memoryview(bytes(24)).cast("f", (2, 3)), (2, 3), "float32"),
        (array.array("h", [1, 2]), (2,), "int16"),
        (np.float64(1), (), "float64"),
        (OnlyDLPack(np.zeros((2, 1), "int32")), (2, 1), "int32"),
    ],
)
def test_a_buffer_has_its_own_shape_and_dtype(leaf, shape, dtype):
    view = view_of(leaf)
    assert (view.shape, view.dtype.name, view.device) == (shape, dtype, None)


def test_layouts_are_told_apart():
    whole = random((4, 5, 6), "int16")
    assert dense_order(view_of(whole.transpose(2, 0, 1))) == [1, 2, 0]
    broadcast = np.broadcast_to(whole[0], whole.shape)
    for scattered in (whole[::-1], whole[:, ::2], broadcast, whole.astype(">i2")):
        assert not view_of(scattered).is_plain
        assert dense_order(view_of(scattered)) is None
        assert may_overlap_itself(view_of(scattered)) == (scattered is broadcast)
    assert may_overlap_itself(view_of(np.lib.stride_tricks.sliding_window_view(random(9), 3)))


@pytest.mark.parametrize(
    "data",
    [
        np.array([None]),
        np.array(["text"]),
        np.zeros(1, "datetime64[s]"),
        np.zeros(1, "i4,i4"),
        np.zeros(1, np.longdouble),
        np.ma.masked_array([1], [True]),
        types.SimpleNamespace(__cuda_array_interface__={}),
    ],
)
def test_what_a_gpu_array_cannot_hold_is_refused(data):
    with pytest.raises(TypeError, match=r"\['a'\]\[0\]"):
        cm.to_device({"a": [data]})


def test_to_host_leaves_what_is_on_the_host_alone():
    names = np.array(["text"])
    assert cm.to_host(names) is cm.to_host({"names": names})["names"] is names


@pytest.mark.parametrize(
    ("error", "data", "options"),
    [
        (TypeError, "text", {}),
        (TypeError, [1, 2, 3], {}),
        (TypeError, [random(2), None], {"stack": True}),
        (ValueError, [random(2), random(3)], {"stack": True}),
        (TypeError, [random(2), random(2, "int8")], {"stack": True}),
        (ValueError, random(2), {"out": random(2)}),
        (TypeError, random(2), {"out": [random(2)]}),
        (ValueError, {"a": random(2)}, {"out": {"b": None}}),
        (ValueError, random(2), {"device": "cpu"}),
        (ValueError, random(2), {"framework": "jax"}),
        (ValueError, [], {"framework": "jax"}),
        (TypeError, random(2), {"stream": 12345}),
        (TypeError, random(2), {"stream": OnlyCudaStream(0, version=1)}),
    ],
)
def test_wrong_arguments_are_refused(error, data, options):
    with pytest.raises(error):
        cm.to_device(data, **options)


@pytest.mark.parametrize(
    ("error", "shape", "dtype"),
    [
        (ValueError, (2, -1), "uint8"),
        (TypeError, 1.5, "uint8"),
        (TypeError, 1, object),
        (TypeError, 1, ">f4"),
        (TypeError, 1, "float17"),
        (MemoryError, (2**40, 2**40), "uint8"),
    ],
)
def test_a_wrong_pinned_array_is_refused(error, shape, dtype):
    with pytest.raises(error):
        cm.pinned_empty(shape, dtype)
