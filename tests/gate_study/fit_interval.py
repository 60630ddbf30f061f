"""Fits the constants of bench/harness/estimate.cpp to round logs, and tests them on other hosts.

Each argument is one host: the --cumem_round_log files of two or more runs, joined by commas.
"""

import argparse
import gzip
import json
import re
from collections import defaultdict
from itertools import permutations, product
from pathlib import Path

import numpy as np

KERNEL_OR_TRANSFER = r"(vector_add|stream_\w+|transfer_\w+)"
GPU_BOUND = re.compile(rf"{KERNEL_OR_TRANSFER}/(host_|register_|\w+/resident)")
# The factor of the drift and its limit, by whether a case is GPU-bound.
IN_USE = {True: (1.35, 0.12), False: (2.5, 0.12)}
TRIED = {
    True: list(product(np.arange(0.5, 3, 0.05), [0.12])),
    False: list(product([2.5], np.arange(0.05, 0.25, 0.005))),
}


def time_of(seconds):
    half = len(seconds) / 2
    return np.sort(seconds) @ np.clip(half - np.arange(len(seconds)), 0, 1) / half


def pool_of(name):
    """Case::pool, as far as a name tells."""
    family, *parts = name.split("/")
    size = tuple(part for part in parts if part.startswith("size:"))
    if re.match(f"{KERNEL_OR_TRANSFER}|route_setup|overlap|queueing", family):
        return size, tuple(parts[: 1 if re.match("host_|register_|device", parts[0]) else 2])
    if family.startswith("cpu_"):
        return size, parts[0]
    return "blocks" if "blocks" in family else (family, *(part for part in parts if ":" in part))


def cases_in(path):
    """For each case: its time, its rounds, its calm share, its spread and that of its kind."""
    with (gzip.open if path.suffix == ".gz" else open)(path) as file:
        rounds = [each for each in map(json.loads, file) if each["seconds"] > 0]
    limits = {"queued_share": 0.2, "stolen_share": 0.1}
    for key, share, factor in (("loop", 0.1, 1.16), ("memory", 0.5, 1.5), ("launch", 0.5, 5)):
        known = [each[f"{key}_seconds"] for each in rounds if each[f"{key}_seconds"]]
        limits[f"{key}_seconds"] = factor * np.quantile(known or [0], share)
    by_name, pools, cases = defaultdict(list), defaultdict(list), {}
    for each in rounds:
        by_name[each["name"]].append(each)
    for name, own in by_name.items():
        calm = [each for each in own if all(each[key] <= limits[key] for key in limits)]
        seconds = [each["seconds"] for each in (calm if len(calm) >= 3 else own)]
        time, count, spread = time_of(seconds), len(seconds), 0
        if count > 1:
            spread = np.std(np.log(np.minimum(seconds, 1.28 * time)), ddof=1)
            pools[pool_of(name)].append(spread)
            pools[bool(GPU_BOUND.match(name))].append(spread)
        cases[name] = (time, count, len(calm) / count, spread)
    typical = {key: np.median(spreads) for key, spreads in pools.items()}
    for name, (time, count, calm, spread) in cases.items():
        is_gpu_bound = bool(GPU_BOUND.match(name))
        of_kind = typical[is_gpu_bound]
        variance = 3 * typical.get(pool_of(name), of_kind) ** 2 + (count - 1) * spread**2
        cases[name] = (
            time,
            count,
            max(calm, is_gpu_bound),
            (variance / (count + 2)) ** 0.5,
            of_kind,
        )
    return cases


def pairs_in(runs, is_gpu_bound):
    return np.array(
        [
            (abs(np.log(other[name][0] / case[0])), *case[1:])
            for one, other in permutations(runs, 2)
            for name, case in one.items()
            if name in other and bool(GPU_BOUND.match(name)) == is_gpu_bound
        ]
    ).reshape(-1, 5)


def half_widths(pairs, constants):
    _, count, calm, spread, of_kind = pairs.T
    drift = np.minimum(constants[0] * np.sqrt(spread * of_kind), constants[1])
    disturbed = 0.35 * np.maximum(0, 1 - 2 * calm)
    return 0.005 + np.sqrt(drift**2 + 4 * spread**2 / count) + disturbed


def interval_score(pairs, constants):
    """Winkler's, for 90%: the width, plus twenty times the distance by which it misses."""
    half = half_widths(pairs, constants)
    return np.mean(2 * half + 20 * np.maximum(0, pairs[:, 0] - half))


def describe(pairs, constants):
    half = half_widths(pairs, constants)
    needed = pairs[:, 0] / half
    return (
        f"holds {np.mean(needed <= 1):.1%}, {2 * np.sinh(np.median(half)):.1%} wide,"
        f" {1 / np.quantile(needed, 0.85):.2f} times what would hold 85%"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", nargs="+")
    hosts = [[cases_in(Path(p)) for p in host.split(",")] for host in parser.parse_args().hosts]
    for is_gpu_bound, tried in TRIED.items():
        pairs = [pairs_in(runs, is_gpu_bound) for runs in hosts]
        if not all(map(len, pairs)):
            continue
        fits = {"in use": IN_USE[is_gpu_bound]}
        chosen = {f"fitted to host {number}": each for number, each in enumerate(pairs, start=1)}
        for title, fitted in (chosen | {"fitted to all": np.vstack(pairs)}).items():
            fits[title] = tried[np.argmin([interval_score(fitted, each) for each in tried])]
        for title, constants in fits.items():
            print(f"{'GPU' if is_gpu_bound else 'CPU'}-bound, {title}: {np.round(constants, 3)}")
            for number, each in enumerate(pairs, start=1):
                print(f"  host {number}: {describe(each, constants)}")


if __name__ == "__main__":
    main()
