import pytest
from hypothesis import given
from hypothesis import strategies as st

from cumem.errors import InputError
from cumem.text.sizes import format_size, parse_array_size, parse_rate, parse_size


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


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("32x1080x1920x3", 32 * 1080 * 1920 * 3),
        ("8 \N{MULTIPLICATION SIGN} 224 \N{MULTIPLICATION SIGN} 224", 8 * 224 * 224),
        ("32X1.5MiB", 48 * 2**20),
        ("3x3", 12),
    ],
)
def test_a_shape_is_the_product_of_its_sides_in_whole_elements(text, size):
    notes = []
    assert parse_array_size(text, notes) == size
    assert format_size(size) in notes[0]


@pytest.mark.parametrize(
    "text", ["0x1000", "32x", "x32", "32x0", "2x-3", "2x1M,2M", "9999x9999999T"]
)
def test_what_only_looks_like_a_shape_is_refused(text):
    with pytest.raises(InputError):
        parse_array_size(text, [])


@pytest.mark.parametrize(
    ("text", "rate"),
    [("30", 30), ("30fps", 30), ("29.97 FPS", 29.97), ("60Hz", 60), ("0.5", 0.5), ("1e3/s", 1000)],
)
def test_a_rate_is_a_number_with_or_without_its_unit(text, rate):
    assert parse_rate(text) == rate


@pytest.mark.parametrize("text", ["", "0", "-1", "nan", "inf", "30ms", "fps", "0,5"])
def test_what_is_no_rate_is_refused(text):
    with pytest.raises(InputError):
        parse_rate(text)
