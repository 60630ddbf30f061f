"""to_device and to_host, byte for byte."""

import collections
import types

import numpy as np
import pytest

import cumem_memory as cm
from gpus import MIB, OnlyDLPack, random, same

WHOLE = random((6, 5, 4), "float32")
LAYOUTS = {
    "no axes": random((), "int64"),
    "empty": random((3, 0, 2), "float32"),
    "Fortran": np.asfortranarray(WHOLE),
    "transposed": WHOLE.transpose(2, 0, 1),
    "reversed": WHOLE[::-1, :, ::-1],
    "sliced": WHOLE[1:, ::2],
    "broadcast": np.broadcast_to(WHOLE[0, 0], (7, 4)),
    "big-endian": np.arange(12, dtype=">i4").reshape(3, 4).T,
    "misaligned": random(41)[1:].view("float64"),
    "read-only": np.frombuffer(bytes(range(8)), "int16"),
}
DTYPES = ["bool", "uint8", "int8", "int16", "uint32", "int64", "f2", "f4", "f8", "c8", "c16"]


@pytest.mark.parametrize("size", [1, 4096, 256 * 1024 + 1, 5 * MIB + 3, 101 * MIB + 7])
def test_every_byte_arrives(gpu, size):
    data = random(size, seed=size)
    assert same(gpu.get(gpu.to_device(data)), data)
    assert same(np.asarray(cm.to_host(gpu.put(data))), data)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_arrives_alone_and_stacked(gpu, layout):
    data = LAYOUTS[layout]
    result = gpu.to_device(data)
    assert same(gpu.get(result), data)
    assert same(np.asarray(cm.to_host(result)), data)
    assert same(gpu.get(gpu.to_device([data, data.copy()], stack=True)), np.stack([data, data]))


def test_every_dtype_makes_the_round_trip_in_one_call(gpu):
    data = {dtype: random((3, 7), dtype) for dtype in DTYPES}
    results = gpu.to_device(data)
    for dtype, back in cm.to_host(results).items():
        assert same(gpu.get(results[dtype]), data[dtype])
        assert same(np.asarray(back), data[dtype])


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_dtypes_that_numpy_lacks(gpu, torch, name):
    data = random((6, 8), getattr(pytest.importorskip("ml_dtypes"), name))
    tensor = torch.from_numpy(data.view("uint8")).view(getattr(torch, name))
    for source, expected in ((data, data), (tensor, data), (data.T, data.T), (tensor.T, data.T)):
        result = gpu.to_device(source)
        assert str(result.dtype).endswith(name)
        back = cm.to_host(result)
        raw = back.view(torch.uint8).numpy() if gpu.name == "torch" else back
        assert raw.tobytes() == expected.tobytes()


def test_a_batch_keeps_its_structure(gpu):
    sample = collections.namedtuple("Sample", "name data")
    frames = [random(1 + index * 997, seed=index) for index in range(300)]
    pinned = cm.pinned_empty(2 * MIB, "uint8")
    pinned[:] = random(2 * MIB)
    there = gpu.put(WHOLE)
    data = {"frames": frames, "one": sample("a", b"abc"), "pinned": pinned, "there": there, "n": 3}
    result = gpu.to_device(data)
    assert all(map(same, map(gpu.get, result["frames"]), frames))
    assert (result["one"].name, gpu.get(result["one"].data).tobytes()) == ("a", b"abc")
    assert same(gpu.get(result["pinned"]), pinned)
    assert (result["there"] is there, result["n"]) == (True, 3)
    back = cm.to_host({**result, "large": gpu.put(random(17 * MIB))})
    assert all(map(same, map(np.asarray, back["frames"]), frames))
    assert same(np.asarray(back["large"]), random(17 * MIB))


def test_a_list_lands_stacked(gpu):
    frames = [random((271, 481, 3), seed=index) for index in range(32)]
    result = gpu.to_device({"frames": frames, "ids": WHOLE}, stack=True)
    assert same(gpu.get(result["frames"]), np.stack(frames))
    assert same(gpu.get(result["ids"]), WHOLE)
    assert gpu.to_device(frames[::-1], out=result["frames"]) is result["frames"]
    assert same(gpu.get(result["frames"]), np.stack(frames[::-1]))


@pytest.mark.parametrize("part", [np.s_[1:3], np.s_[:, 1::2], np.s_[..., 2]])
def test_out_is_filled_and_nothing_beside_it(gpu, part):
    expected = WHOLE.copy()
    expected[part] = data = random(WHOLE[part].shape, "float32", seed=1)
    on_gpu = gpu.put(WHOLE)
    gpu.to_device({"a": data}, out={"a": on_gpu[part]})
    assert same(gpu.get(on_gpu), expected)
    on_host = WHOLE.copy()
    cm.to_host(on_gpu[part], out=on_host[part])
    assert same(on_host, expected)


def test_out_on_the_host_may_be_any_buffer(gpu):
    data = np.arange(5, dtype="int32")
    for out in (np.zeros(5, ">i4"), memoryview(bytearray(20)).cast("i"), cm.pinned_empty(5, "i4")):
        assert cm.to_host(gpu.put(data), out=out) is out
        assert list(out) == list(data)


def test_another_librarys_arrays_go_through_dlpack(gpu):
    target = gpu.put(np.zeros_like(WHOLE))
    gpu.keep_busy()
    target[...] = 1
    gpu.to_device(OnlyDLPack(WHOLE), out=OnlyDLPack(target))
    assert same(gpu.get(target), WHOLE)
    assert same(cm.to_host(OnlyDLPack(target)), WHOLE)


def test_a_wrong_out_is_refused_before_anything_moves(gpu):
    data = random(8)
    good = gpu.put(np.zeros(12, "uint8"))
    for error, wrong in (
        (ValueError, gpu.put(random(9))),
        (ValueError, gpu.put(random((1, 8)))),
        (TypeError, gpu.put(random(8, "int8"))),
        (ValueError, random(8)),
        (ValueError, good[4:]),
        (ValueError, gpu.module.broadcast_to(gpu.put(random(1)), (8,))),
    ):
        with pytest.raises(error):
            gpu.to_device([data, data], out=[good[:8], wrong])
    with pytest.raises(ValueError, match="GPU 99"):
        gpu.to_device(data, out=good[:8], device=99)
    assert not gpu.get(good).any()
    copying = types.SimpleNamespace(__array__=lambda *_, **__: random(12))
    for error, wrong in ((ValueError, bytes(12)), (ValueError, good), (TypeError, copying)):
        with pytest.raises(error):
            cm.to_host(good, out=wrong)


def test_tensors_with_lazy_bits_or_gradients(torch):
    values = torch.randn(4, 3, dtype=torch.complex64)
    weights = torch.randn(4, 3, requires_grad=True)
    for view in (torch.conj, lambda x: x.conj().imag, lambda x: x.conj().T):
        assert torch.equal(cm.to_device(view(values)).cpu(), view(values))
        assert torch.equal(cm.to_host(view(values.cuda())), view(values))
        out = view(torch.zeros_like(values).cuda())
        assert torch.equal(cm.to_device(view(values), out=out).cpu(), view(values))
    for source in (weights, weights.T, weights[::2]):
        assert torch.equal(cm.to_device(source).cpu(), source)
    assert torch.equal(cm.to_host(weights.cuda().T), weights.T)


def test_autograd_notices_that_out_was_written(torch):
    parameter = torch.ones(3).cuda().requires_grad_()
    loss = (parameter * parameter).sum()
    with pytest.raises(ValueError, match="shape"):
        cm.to_device([np.zeros(3, "float32"), WHOLE], out=[parameter, parameter])
    loss.backward(retain_graph=True)
    cm.to_device(np.zeros(3, "float32"), out=parameter)
    with pytest.raises(RuntimeError, match="modified"):
        loss.backward()


def test_tensors_without_plain_memory_are_refused(torch):
    class Wrapper(torch.Tensor):
        @classmethod
        def __torch_dispatch__(cls, *_):
            return NotImplemented

    for tensor in (torch.eye(2).to_sparse(), torch.Tensor._make_wrapper_subclass(Wrapper, (2,))):  # noqa: SLF001
        with pytest.raises(TypeError):
            cm.to_device(tensor)
    assert cm.to_device(torch.nn.Parameter(torch.ones(1))).cpu().item() == 1
    with pytest.raises(ValueError, match="meta"):
        cm.to_device(torch.empty(2, device="meta"))


def test_with_both_frameworks_imported_pytorch_comes_first(torch, cupy):
    assert isinstance(cm.to_device(WHOLE), torch.Tensor)
    assert isinstance(cm.to_device(WHOLE, framework="cupy"), cupy.ndarray)
    with pytest.raises(ValueError, match="cupy"):
        cm.to_device(torch.ones(2).cuda(), framework="cupy")
    back = cm.to_host([torch.ones(2).cuda(), cupy.asarray(WHOLE)])
    assert [type(array) for array in back] == [torch.Tensor, np.ndarray]


def test_each_way_to_name_a_device(torch, cupy):
    last = torch.cuda.device_count() - 1
    for device in (last, f"cuda:{last}", torch.device("cuda", last), cupy.cuda.Device(last)):
        result = cm.to_device(WHOLE, device=device)
        assert (result.get_device(), torch.cuda.current_device()) == (last, 0)
        assert same(cm.to_host(result).numpy(), WHOLE)
