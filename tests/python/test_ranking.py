"""What ties for fastest, and what cannot be told from it yet."""

from pathlib import Path

import pytest

from cumem.analysis.intervals import Interval
from cumem.analysis.points import at_size, points_of
from cumem.analysis.ranking import rank, tied_and_undecided
from cumem.reader import read_run

RUN = Path(__file__).parents[2] / "results" / "h200" / "run.json.gz"


@pytest.mark.parametrize(
    ("times", "tied", "undecided"),
    [
        ([(100, 0), (104, 0), (106, 0)], [100, 104], []),
        ([(100, 1), (160, 90)], [100], [160]),
        ([(100, 50), (120, 1)], [100], [120]),
        ([(100, 1), (140, 1), (160, 90)], [100], []),
        ([], [], []),
    ],
    ids=["within the margin", "a noisy loser", "a noisy winner", "behind a clear loser", "none"],
)
def test_noise_buys_no_tie(times, tied, undecided):
    intervals = [Interval(value, value - spread, value + spread) for value, spread in times]
    groups = tied_and_undecided(intervals, lambda time: time)
    assert [[time.value for time in group] for group in groups] == [tied, undecided]


def test_no_slower_transfer_ranks_above_a_faster_one():
    cases = [case for case in read_run(RUN).cases.values() if case.name.family == "transfer_h2d"]
    ranking = rank(points_of(at_size(cases, 2**28)), by_rate=True)
    front = ranking.leaders + ranking.undecided
    assert front == ranking.points[: len(front)]
    strategies = {(point.case.name.memory, point.case.name.route) for point in front}
    assert ("host_alloc", "copy") in strategies
    assert ("pageable", "copy") not in strategies
