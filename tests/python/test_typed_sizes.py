import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advice_machine import Machine
from bench_program import built, listed
from cumem.errors import InputError
from cumem.model.names import parse_name
from cumem.text.sizes import parse_array_sizes
from typed_sizes_table import ACCEPTED, MIB, REFUSED


def in_python(text):
    notes = []
    return parse_array_sizes(text, notes), notes


def in_the_program(text):
    done = listed("--benchmark_filter=^cpu_read/pageable/", f"--cumem_sizes={text}")
    if done.returncode == 2:
        raise InputError(done.stderr.strip())
    assert done.returncode == 0
    notes = [line.split("--cumem_sizes: ", 1)[1] for line in done.stderr.splitlines()]
    return [parse_name(name).size for name in done.stdout.split()], notes


def short(value):
    return ascii(value)[:30]


both = pytest.mark.parametrize("read", [in_python, pytest.param(in_the_program, marks=built)])


@both
@pytest.mark.parametrize(("text", "sizes", "said"), ACCEPTED, ids=short)
def test_a_size_is_taken_as_the_table_says(read, text, sizes, said):
    taken, notes = read(text)
    assert taken == sizes
    assert said in " ".join(notes) if said else notes == []


@both
@pytest.mark.parametrize(("text", "cause"), REFUSED, ids=short)
def test_a_size_is_refused_as_the_table_says(read, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(text)
    assert len(str(refusal.value)) < 300


NUMBERS = ["1", "4", "13", "096", "256", "1024", "0", "2^", "10**", ".5", ".", "e3", "+"]
PIECES = [*NUMBERS, ",", ",", " ", "_", "..", "-", " to ", "k", "MB", "GiB", "b", "i", "T"]


@built
@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7).map("".join))
def test_both_programs_read_any_text_alike(text):
    def outcome(read):
        try:
            return read(text)
        except InputError:
            return "refused"

    assert outcome(in_python) == outcome(in_the_program)


def test_advice_says_what_it_took_and_answers_for_each_size(cumem, tmp_path):
    run = Machine().saved(tmp_path / "run.json")
    done = cumem("advise", run, "--size", "13.48GB", "--json")
    assert json.loads(done.out)["workload"]["size_bytes"] == 14_474_039_788
    assert "note: --size: took '13.48GB' as 14474039788B" in done.err

    several = json.loads(cumem("advise", run, "--size", "2M..8M", "--json").out)
    assert [one["workload"]["size_bytes"] for one in several] == [2 * MIB, 4 * MIB, 8 * MIB]
    assert several[2] == json.loads(cumem("advise", run, "--size", "8M", "--json").out)
    text = cumem("advise", run, "--size", "2M,8M").out
    assert re.findall(r"arrays of (\d+ MiB)", text) == ["2 MiB", "8 MiB"]
