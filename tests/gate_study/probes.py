"""The state of the host during a run, by the fixed work that follows every round.

Run on gzipped logs from --cumem_round_log: python3 tests/gate_study/probes.py ROUNDS.jsonl.gz...
"""

import argparse
import gzip
import json
from pathlib import Path
from statistics import mean, median


def median_microseconds(rounds, probe):
    # A probe that was not taken is logged as 0.
    return 1e6 * median(one[probe] for one in rounds if one[probe])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="+")
    for path in parser.parse_args().logs:
        with gzip.open(path) as lines:
            rounds = [json.loads(line) for line in lines]
        print(
            f"{path}: read {median_microseconds(rounds, 'memory_seconds'):.1f} µs;"
            f" loop {median_microseconds(rounds, 'loop_seconds'):.1f} µs; shared core"
            f" {mean(one['shared_core_samples'] / one['samples'] for one in rounds):.0%}"
        )


if __name__ == "__main__":
    main()
