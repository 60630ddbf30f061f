"""How well the host itself repeats, by the fixed work that follows every round.

Run from the repository root, on gzipped logs from --cumem_round_log:
PYTHONPATH=plots python3 tests/gate_study/probes.py ROUNDS.jsonl.gz...
"""

import argparse
import gzip
import json
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import mean, median

from repeat import FAR_APART


def read_rounds(path):
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def median_microseconds(rounds, probe):
    # A probe that was not taken is logged as 0.
    return 1e6 * median(one[probe] for one in rounds if one[probe])


def mean_of_faster_half(times):
    return mean(sorted(times)[: (len(times) + 1) // 2])


def read_times_by_case(rounds):
    """What each case's time would be if the fixed read were all its work."""
    times = defaultdict(list)
    for one in rounds:
        times[one["name"]].append(one["memory_seconds"])
    return {name: mean_of_faster_half(reads) for name, reads in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="+")
    logs = {path: read_rounds(path) for path in parser.parse_args().logs}
    for path, rounds in logs.items():
        print(
            f"{path}: loop {median_microseconds(rounds, 'loop_seconds'):.1f} µs;"
            f" read {median_microseconds(rounds, 'memory_seconds'):.1f} µs; shared core"
            f" {mean(one['shared_core_samples'] / one['samples'] for one in rounds):.1%}"
        )
    for first, second in combinations(logs, 2):
        one, other = read_times_by_case(logs[first]), read_times_by_case(logs[second])
        pairs = [(one[name], other[name]) for name in one.keys() & other.keys()]
        apart = mean(max(pair) > FAR_APART * min(pair) for pair in pairs)
        print(f"{first} and {second}: the read is over 10% apart for {apart:.1%} of the cases")


if __name__ == "__main__":
    main()
