import pytest
from hypothesis import given
from hypothesis import strategies as st

from cumem.errors import InputError
from cumem.text.sizes import format_size, parse_size


@pytest.mark.parametrize("text", ["4k", "4 KiB", "4KB", "4Ki", "4096", "4096B", " 4.0kib "])
def test_spellings_of_one_size(text):
    assert parse_size(text) == 4096


def test_every_unit_is_binary():
    assert parse_size("1gb") == 2**30
    assert parse_size("1.5GiB") == 3 * 2**29
    assert format_size(parse_size("1.5MiB")) == "1536KiB"
    assert format_size(2**50) == "1024TiB"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0", "positive"),
        ("-4k", "positive"),
        ("1.5", "whole number"),
        ("0.1k", "whole number"),
        ("8388608T", "too large"),
        *[(text, "not a size") for text in ["", "k", "4x", "1e", "1,5k", "4iB", "nan"]],
    ],
)
def test_bad_sizes_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_size(text)


@given(st.integers(1, 2**23 - 1), st.integers(0, 40))
def test_format_then_parse_is_exact(count, shift):
    assert parse_size(format_size(count << shift)) == count << shift


@given(st.text() | st.text("0123456789.kKmMgGtTiIbB -", max_size=8))
def test_any_text_is_a_size_in_range_or_an_input_error(text):
    try:
        size = parse_size(text)
    except InputError:
        return
    assert 0 < size < 2**63
