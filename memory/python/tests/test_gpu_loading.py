"""load_safetensors on a GPU."""

import os

import pytest

import cumem_memory as cm
from checkpoints import write, write_index
from cumem_memory import _loading
from gpus import MIB, random, same

SHARDS = {
    "first": {
        "odd": random(3),
        "none": random((0, 4), "float32"),
        "large": random((11 * MIB + 1,), "float32"),
        "scalar": random((), "float64"),
        "flags": random(5, "bool"),
    },
    "second": {f"small.{n}": random((n, 31), "int16", seed=n) for n in range(200)},
    "third": {"nothing": random(0)},
}
ARRAYS = {name: array for arrays in SHARDS.values() for name, array in arrays.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkpoint")
    for home, arrays in SHARDS.items():
        write(folder / home, arrays)
    write_index(folder, {name: home for home, arrays in SHARDS.items() for name in arrays})
    return folder


@pytest.mark.parametrize("direct", [False, True])
def test_every_byte_arrives_behind_a_long_kernel(gpu, folder, direct):
    side = gpu.new_stream()
    with gpu.using(side):
        gpu.keep_busy()
    tensors = gpu.load(folder, stream=side, direct=direct)
    assert tensors.keys() == ARRAYS.keys()
    with gpu.using(side):
        assert all(same(gpu.get(tensors[name]), array) for name, array in ARRAYS.items())


def test_one_tensor_can_be_freed(gpu, folder):
    tensors = gpu.load(folder)
    before = gpu.bytes_in_use()
    del tensors["large"]
    assert before - gpu.bytes_in_use() >= ARRAYS["large"].nbytes


@pytest.mark.parametrize("change", ["shrink", "replace"])
def test_a_file_that_changes_after_its_check_is_an_error(gpu, tmp_path, monkeypatch, change):
    file = write(tmp_path / "changing", {"a": random(MIB)})
    shards = _loading.read_checkpoint(file)
    monkeypatch.setattr(_loading, "read_checkpoint", lambda _: shards)
    if change == "shrink":
        os.truncate(file, 1000)
    else:
        write(tmp_path / "new", {"longer name": random(MIB)}).replace(file)
    with pytest.raises(OSError, match="changing"):
        gpu.load(file)


def test_every_dtype_is_read_as_safetensors_writes_it(torch, tmp_path):
    save_file = pytest.importorskip("safetensors.torch").save_file
    names = "int8 int32 int64 uint16 uint32 uint64 float16 bfloat16 complex64 float8_e4m3fn"
    raw = torch.from_numpy(random((3, 16)))
    saved = {
        name: raw.clone().view(getattr(torch, name)) for name in [*names.split(), "float8_e5m2"]
    }
    save_file(saved, tmp_path / "all.safetensors")
    loaded = cm.load_safetensors(tmp_path)
    for name, tensor in saved.items():
        assert (loaded[name].dtype, loaded[name].shape) == (tensor.dtype, tensor.shape)
        assert torch.equal(loaded[name].view(torch.uint8).cpu(), raw)


def test_a_model_gives_the_same_logits(torch, tmp_path):
    transformers = pytest.importorskip("transformers")
    config = transformers.LlamaConfig(
        vocab_size=1000,
        hidden_size=128,
        intermediate_size=344,
        num_hidden_layers=3,
        num_attention_heads=4,
    )
    saved, fresh = (transformers.LlamaForCausalLM(config).bfloat16().cuda().eval() for _ in "ab")
    saved.save_pretrained(tmp_path, max_shard_size="400KB")
    assert len(list(tmp_path.glob("*.safetensors"))) > 2
    inputs = cm.to_device(transformers.BatchEncoding({"input_ids": torch.randint(1000, (2, 17))}))
    expected = saved(**inputs, use_cache=False).logits.cpu()
    assert not torch.equal(fresh(**inputs).logits.cpu(), expected)
    fresh.load_state_dict(cm.load_safetensors(tmp_path), assign=True)
    assert torch.equal(cm.to_host(fresh(**inputs, use_cache=False)).logits, expected)
