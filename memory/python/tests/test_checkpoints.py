"""What load_safetensors finds and refuses before it needs a GPU."""

import os

import pytest

import cumem_memory as cm
from checkpoints import entry, write, write_index, write_raw
from cumem_memory._safetensors import read_checkpoint
from gpus import random

ARRAYS = {
    "odd": random(3),
    "none": random((0, 4), "float32"),
    "scalar": random((), "float64"),
    "matrix": random((5, 7), "int16"),
}


def names(path):
    return sorted(tensor.name for shard in read_checkpoint(path) for tensor in shard.tensors)


@pytest.fixture
def sharded(tmp_path):
    homes = {"a": "model-00001-of-00002.safetensors", "b": "model-00002-of-00002.safetensors"}
    for name, home in homes.items():
        write(tmp_path / home, {name: random(4)})
    return tmp_path, homes


def test_a_header_says_where_each_tensor_lies(tmp_path):
    [shard] = read_checkpoint(write(tmp_path / "any name", ARRAYS))
    data = shard.file.read_bytes()[shard.offset :]
    assert [tensor.name for tensor in shard.tensors] == list(ARRAYS)
    for start, size, name, shape, dtype in shard.tensors:
        assert (shape, dtype.name) == (ARRAYS[name].shape, ARRAYS[name].dtype.name)
        assert data[start : start + size] == ARRAYS[name].tobytes()


def test_four_bit_floats_come_in_pairs(tmp_path):
    file = write_raw(tmp_path / "f", {"a": entry(0, 6, [3, 4], "F4")}, bytes(6))
    assert read_checkpoint(file)[0].tensors[0].shape == (3, 2)


def test_a_file_that_is_cut_anywhere_is_refused(tmp_path):
    file = write(tmp_path / "cut.safetensors", ARRAYS)
    for length in reversed(range(file.stat().st_size)):
        os.truncate(file, length)
        with pytest.raises(ValueError, match=r"cut\.safetensors"):
            cm.load_safetensors(file)


TWICE = b'"a": {"dtype": "U8", "shape": [8], "data_offsets": [0, 8]}'
WRONG_HEADERS = {
    "overlap": {"a": entry(0, 5), "b": entry(4, 8)},
    "same place": {"a": entry(0, 8), "b": entry(0, 8)},
    "hole": {"a": entry(0, 3), "b": entry(4, 8)},
    "hole at the start": {"a": entry(1, 8)},
    "bytes left over": {"a": entry(0, 7)},
    "duplicate": b"{" + TWICE + b"," + TWICE + b"}",
    "shape": {"a": entry(0, 8, [3], "F32")},
    "negative shape": {"a": entry(0, 8, [-2, -4])},
    "float shape": {"a": entry(0, 8, [8.0])},
    "bool shape": {"a": entry(0, 8, [True, 8])},
    "overflow": {"a": entry(0, 8, [2**61 + 1, 8])},
    "backwards": {"a": entry(8, 0, [8])},
    "dtype": {"a": entry(0, 8, dtype="F128")},
    "half a byte": {"a": entry(0, 8, [16, 1], "F4")},
    "no offsets": {"a": {"dtype": "U8", "shape": [8]}},
    "no entry": {"a": 8},
    "no object": [],
    "no JSON": b"{",
    "no UTF-8": b'{"\xff": 1}',
    "deep": b"[" * 200_000,
}


@pytest.mark.parametrize("fault", WRONG_HEADERS)
def test_an_inconsistent_header_is_refused(tmp_path, fault):
    with pytest.raises(ValueError, match=r"wrong\.safetensors"):
        cm.load_safetensors(
            write_raw(tmp_path / "wrong.safetensors", WRONG_HEADERS[fault], bytes(8))
        )


def test_a_huge_header_is_not_read(tmp_path):
    file = tmp_path / "huge"
    file.write_bytes((1 << 38).to_bytes(8, "little"))
    os.truncate(file, 1 << 39)
    with pytest.raises(ValueError, match="huge"):
        cm.load_safetensors(file)


def test_what_is_no_checkpoint_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent.safetensors"):
        with pytest.raises(FileNotFoundError):
            cm.load_safetensors(path)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ValueError, match="pipe"):
        cm.load_safetensors(tmp_path / "pipe")


def test_shards_are_found_by_folder_list_or_index(sharded):
    folder, homes = sharded
    assert names(str(folder)) == names(folder.glob("*.safetensors")) == ["a", "b"]
    write(folder / "consolidated.safetensors", {"a": random(4), "c": random(4)})
    assert names(write_index(folder, homes)) == names(folder) == ["a", "b"]


def test_a_folder_of_links_is_read(sharded):
    blobs, homes = sharded
    write_index(blobs, homes)
    files = list(blobs.iterdir())
    snapshot = blobs / "snapshots" / "main"
    snapshot.mkdir(parents=True)
    for number, file in enumerate(files):
        (snapshot / file.name).symlink_to(f"../../{number}")
        file.rename(blobs / str(number))
    assert names(snapshot) == names(snapshot / "model.safetensors.index.json") == ["a", "b"]


@pytest.mark.parametrize("has_index", [False, True])
def test_a_missing_shard_is_named(sharded, has_index):
    folder, homes = sharded
    if has_index:
        write_index(folder, homes)
    (folder / homes["b"]).unlink()
    with pytest.raises(FileNotFoundError, match=homes["b"]):
        cm.load_safetensors(folder)


def test_a_name_in_two_shards_is_refused(sharded):
    folder, _ = sharded
    write(folder / "other.safetensors", {"a": random(4)})
    with pytest.raises(ValueError, match=r"other\.safetensors"):
        cm.load_safetensors(folder)


def test_an_inconsistent_index_is_refused(sharded):
    folder, homes = sharded
    (inner := folder / "inner").mkdir()
    for place, wrong in (
        (inner, {"a": f"../{homes['a']}"}),
        (inner, {"a": str(folder / homes["a"])}),
        (folder, {"a": homes["b"], "b": homes["a"]}),
        (folder, {**homes, "c": homes["a"]}),
        (folder, {"a": 1}),
        (folder, {}),
    ):
        with pytest.raises(ValueError, match=r"index\.json"):
            cm.load_safetensors(write_index(place, wrong))


def test_shards_may_be_numbered_from_zero(sharded):
    folder, homes = sharded
    (folder / homes["b"]).rename(folder / "model-00000-of-00002.safetensors")
    assert names(os.fsencode(folder)) == ["a", "b"]


def test_a_whole_file_beside_an_index_must_be_in_it(sharded):
    folder, homes = sharded
    write(folder / "model.safetensors", {"a": random(4)})
    write_index(folder, homes)
    with pytest.raises(ValueError, match=r"index\.json"):
        cm.load_safetensors(folder)
    write_index(folder, {"a": "model.safetensors"})
    assert names(folder) == ["a"]


def test_of_two_indexes_one_must_be_named(sharded):
    folder, homes = sharded
    write_index(folder, homes)
    write_index(folder, homes, "other.safetensors.index.json")
    with pytest.raises(ValueError, match=r"index\.json"):
        cm.load_safetensors(folder)
