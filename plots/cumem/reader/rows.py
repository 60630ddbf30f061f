"""The `benchmarks` list: from repetitions and aggregates to one case for each identity."""

from collections import Counter
from dataclasses import replace
from typing import Any

from cumem.errors import InputError
from cumem.model import Case, Status, pool_cases
from cumem.model.catalogue import Catalogue
from cumem.model.names import identity
from cumem.reader.values import as_number, as_objects, as_text, finite_numbers

Row = dict[str, Any]
_Benchmark = tuple[str, float]
"""Its name and its `family_index`."""
_ByStatistic = dict[str, list[Row]]

_UNITS_PER_SECOND = {"ns": 1e9, "us": 1e6, "ms": 1e3, "s": 1.0}
_MAX_SECONDS = 1e12
_REPETITION = ""
_STATISTICS = {"mean", "median", "stddev", "cv", "BigO", "RMS"}
_NOT_COUNTERS = {
    "bytes_per_second",
    "cpu_time",
    "family_index",
    "iterations",
    "per_family_instance_index",
    "real_time",
    "repetition_index",
    "repetitions",
    "threads",
}


def parse_cases(benchmarks: object, catalogue: Catalogue) -> dict[str, Case]:
    groups = _tell_namesakes_apart(_group(as_objects(benchmarks, "benchmarks")))
    identities = {name: identity(name) for name in groups}
    uses = Counter(identities.values())
    cases = {}
    for name, by_statistic in groups.items():
        # Names that differ only in their suffixes are different benchmarks: never pool them.
        key = identities[name] if uses[identities[name]] == 1 else name
        rows = by_statistic.get(_REPETITION) or by_statistic.get("median")
        if rows := rows or by_statistic.get("mean"):
            samples = [_parse_row(key, row) for row in rows]
            timed = [sample for sample in samples if sample is not None]
            case = pool_cases(timed or [Case(key, Status.FAILED, "no usable real_time")])
            if _REPETITION not in by_statistic and "stddev" in by_statistic:
                case = _with_deviation(case, by_statistic["stddev"][0])
            crosses_link = catalogue.route(case.name.route or "").crosses_link
            cases[key] = case if crosses_link else replace(case, resident=True)
    if groups and not cases:
        raise InputError("it holds only statistics such as stddev, and no time, mean or median")
    return cases


def _with_deviation(case: Case, row: Row) -> Case:
    """Before the key `repetitions` came, an aggregate had their number as its iterations."""
    count = as_number(row.get("repetitions")) or as_number(row.get("iterations")) or 0
    stddev = _parse_row(case.identity, row)
    if not (stddev and stddev.seconds and case.measured):
        return case
    return replace(case, deviation=stddev.seconds, repetitions=int(max(count, 2)))


def _group(rows: list[Row]) -> dict[_Benchmark, _ByStatistic]:
    for number, row in enumerate(rows, start=1):
        if not isinstance(row.get("name"), str) or not row["name"]:
            raise InputError(f'row {number} of "benchmarks" has no name')
    names = {row["name"] for row in rows}
    groups: dict[_Benchmark, _ByStatistic] = {}
    for row in rows:
        name, statistic = _name_and_statistic(row, names)
        benchmark = (as_text(name), as_number(row.get("family_index")) or 0)
        groups.setdefault(benchmark, {}).setdefault(statistic, []).append(row)
    return groups


def _tell_namesakes_apart(groups: dict[_Benchmark, _ByStatistic]) -> dict[str, _ByStatistic]:
    """A second `copy/8` becomes `copy#2/8`. They count by index, as rows may be shuffled."""
    taken = {name for name, _ in groups}
    last_number: Counter[str] = Counter()
    names = {}
    for name, index in sorted(groups):
        family, slash, rest = name.partition("/")
        last_number[name] += 1
        unique = name
        if last_number[name] > 1:
            while (unique := f"{family}#{last_number[name]}{slash}{rest}") in taken:
                last_number[name] += 1
        names[name, index] = unique
    return {names[benchmark]: rows for benchmark, rows in groups.items()}


def _name_and_statistic(row: Row, names: set[str]) -> tuple[str, str]:
    name = row["name"]
    if row.get("run_type") == "iteration":
        return name, _REPETITION
    stem, _, suffix = name.rpartition("_")
    if row.get("run_type") == "aggregate":
        return as_text(row.get("run_name")) or stem, as_text(row.get("aggregate_name")) or suffix
    # Old files mark an aggregate only by its name, yet a benchmark may be called `BM_mean`.
    if stem and suffix in _STATISTICS:
        has_siblings = stem in names or f"{stem}_stddev" in names or identity(stem) != stem
        if has_siblings or suffix in {"BigO", "RMS"}:
            return stem, suffix
    return name, _REPETITION


def _parse_row(key: str, row: Row) -> Case | None:
    """One repetition, or None when its time is not a usable number."""
    if row.get("error_occurred"):
        return Case(key, Status.FAILED, as_text(row.get("error_message")))
    if row.get("skipped"):
        return Case(key, Status.SKIPPED, as_text(row.get("skip_message")))
    if "real_time" not in row:
        raise InputError(f"{key} has no real_time: this is not Google Benchmark's JSON")
    if isinstance(row["real_time"], (str, list, dict)):
        raise InputError(f"the real_time of {key} is not a number")
    unit = as_text(row.get("time_unit", "ns"))
    if unit not in _UNITS_PER_SECOND:
        raise InputError(f"{key} has the time unit '{unit}', not one of ns, us, ms and s")
    time = as_number(row["real_time"])
    if time is None or not 0 <= (seconds := time / _UNITS_PER_SECOND[unit]) < _MAX_SECONDS:
        return None
    return Case(
        key,
        Status.MEASURED,
        times=(seconds,),
        bytes_per_second=as_number(row.get("bytes_per_second")),
        counters=finite_numbers({k: v for k, v in row.items() if k not in _NOT_COUNTERS}),
        label=as_text(row.get("label")),
    )
