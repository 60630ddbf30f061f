import pytest
from hypothesis import given
from hypothesis import strategies as st

from cumem.model.names import identity, parse_name

WORD = st.text("abc_", min_size=1, max_size=6)
SUFFIX = st.sampled_from(["manual_time", "iterations:5", "repeats:3", "min_time:0.100"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("BM_x/8/min_time:0.100/repeats:3/real_time/threads:4", "BM_x/8/threads:4"),
        ("BM_x/iterations:5/size:8/manual_time", "BM_x/iterations:5/size:8"),
        ("manual_time", "manual_time"),
    ],
)
def test_identity(name, expected):
    assert identity(name) == expected


def test_parts_that_do_not_apply_are_none():
    name = parse_name("stall/host_alloc/call:free/manual_time")
    assert (name.memory, name.route, name.size) == ("host_alloc", None, None)
    assert name.strategy == "host_alloc"


def test_size_parameters_are_bytes():
    assert parse_name("gather/host_alloc/zero_copy/row:4KiB").size_parameter("row") == 4096
    assert parse_name("lifecycle/pageable/size:16MiB").size == 2**24


@given(WORD, WORD, WORD, st.dictionaries(WORD, WORD), st.lists(SUFFIX))
def test_a_built_name_parses_into_its_parts(family, memory, route, parameters, suffixes):
    parts = [family, memory, route, *(f"{key}:{value}" for key, value in parameters.items())]
    name = parse_name("/".join(parts + suffixes))
    assert name.identity == "/".join(parts)
    assert (name.family, name.strategy) == (family, f"{memory}/{route}")
    assert name.parameters == parameters


@given(st.lists(st.text() | SUFFIX | st.just("threads:2")).map("/".join))
def test_any_name_has_a_stable_identity(text):
    assert identity(parse_name(text).identity) == identity(text)
