"""Options and patterns of the `cumem` command, as people type them."""

import json

import pytest

from advice_machine import Machine
from cumem.errors import InputError
from cumem.model.patterns import exactly, matching

NAME = "vector_add/host_alloc/zero_copy/size:16MiB"


@pytest.fixture
def run(tmp_path):
    return Machine().saved(tmp_path / "run.json")


def test_a_repeated_option_keeps_its_last_value_and_says_so(cumem, run):
    done = cumem("advise", run, "--size=1m", "--size=8m", "--passes=2", "--passes=2", "--json")
    assert json.loads(done.out)["workload"]["size_bytes"] == 8 * 2**20
    assert ("--size" in done.err, "--passes" in done.err) == (True, False)


def test_a_pattern_that_matches_nothing_gets_real_names(cumem, run):
    done = cumem("compare", run, run, "--filter", "vector_add/host_aloc/zerocopy")
    assert done.code == 2
    assert "the nearest are vector_add/host_alloc/zero_copy/size:" in done.err


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(" * 30_000 + "a" + ")" * 30_000, "no regular expression"),
        ("(.*)*!", "too slow to match; the limit is"),
        ("x{9999}{9999}", "no regular expression"),
    ],
    ids=lambda value: value[:20],
)
def test_a_pattern_past_a_limit_is_refused(pattern, cause):
    with pytest.raises(InputError, match=cause):
        matching([NAME], pattern)


def test_the_limits_are_well_above_real_use():
    names = {f"{NAME}/n:{number}" for number in range(500)}
    assert matching({NAME, *names}, exactly(names)) == names
    assert matching([NAME], r"[(]?\(?" * 200 + "(" * 100 + "zero" + ")" * 100) == {NAME}
