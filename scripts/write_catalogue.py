"""Writes docs/catalogue.md from what a built cumem_bench says of itself."""

import argparse
import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parents[1] / "docs" / "catalogue.md"
COMMAND = "python3 scripts/write_catalogue.py"

INTRODUCTION = f"""\
<!-- Do not edit. To rewrite this page: {COMMAND} build/cumem_bench -->
# Catalogue

This page lists the families, memory kinds and routes that make up [a case](reference.md#terms),
with their CUDA calls. `cumem_bench --benchmark_list_tests` prints the name of every case.
"""

Entry = dict[str, Any]


def code(*words: str) -> str:
    return ", ".join(f"`{word}`" for word in words)


def calls(lines: list[str]) -> str:
    """A line in parentheses is a remark on the call before it."""
    return "<br>".join(line if line.startswith("(") else code(line) for line in lines)


def section(title: str, text: str, headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |"
        for row in (headings, ["---"] * len(headings), *rows)
    ]
    return "\n".join([f"## {title}", "", text, "", *lines, ""])


def listed(key: str, values: list[str]) -> str:
    is_long = key == "size" and len(values) > 2
    return f"{values[0]} to {values[-1]}" if is_long else ", ".join(values)


def default_values(cases: list[str]) -> str:
    values: dict[str, dict[str, None]] = {}
    for part in (part for case in cases for part in case.split("/") if ":" in part):
        key, value = part.split(":", 1)
        values.setdefault(key, {})[value] = None
    return "<br>".join(f"`{key}:` {listed(key, list(taken))}" for key, taken in values.items())


def families(catalogue: Entry, cases: list[str]) -> str:
    def row(family: Entry) -> list[str]:
        own = [case for case in cases if case.split("/")[0] == family["name"]]
        return [code(family["name"]), family["summary"], default_values(own)]

    return section(
        "Families",
        "[Method](method.md) has the details of the timing.",
        ["family", "what it measures", "default parameters"],
        map(row, catalogue["families"]),
    )


def memories(catalogue: Entry) -> str:
    def row(memory: Entry) -> list[str]:
        text = memory["summary"]
        if memory["outputs_in"]:
            text += f" Outputs go to {code(memory['outputs_in'])}."
        routes = [
            one["route"] for one in catalogue["strategies"] if one["memory"] == memory["name"]
        ]
        return [
            code(memory["name"]),
            f"{text}<br>Routes: {code(*routes)}",
            calls(memory["get"]),
            calls(memory["release"]),
        ]

    return section(
        "Memory kinds",
        "Each memory kind forms a strategy with each of the routes that are listed for it.",
        ["memory", "what it is", "to get it", "to release it"],
        map(row, catalogue["memories"]),
    )


def routes(catalogue: Entry) -> str:
    return section(
        "Routes",
        "A route's set-up is not included in a kernel's time.",
        ["route", "what it does", "set-up", "each batch"],
        (
            [code(route["name"]), route["summary"], calls(route["setup"]), calls(route["batch"])]
            for route in catalogue["routes"]
        ),
    )


def calls_table(title: str, text: str, entries: list[Entry]) -> str:
    rows = ([code(row["name"]), row["title"], calls(row["calls"])] for row in entries)
    return section(title, text, ["name", "what it is", "calls"], rows)


def workload_strategies(catalogue: Entry) -> str:
    by_source: dict[str, dict[str, None]] = {}
    for strategy in catalogue["workload_strategies"]:
        by_source.setdefault(strategy["source"], {})[strategy["name"]] = None

    return section(
        "Workload strategies",
        "[`cumem advise`](advice.md) chooses among these strategies. The simplest come first.",
        ["`--source`", "strategies"],
        ([code(source), code(*names)] for source, names in by_source.items()),
    )


def output_of(program: Path, flag: str) -> str:
    # BENCHMARK_FILTER and similar variables would change the list.
    env = {name: value for name, value in os.environ.items() if not name.startswith("BENCHMARK_")}
    return subprocess.check_output([program.absolute(), flag], env=env, encoding="utf-8")


def page_for(program: Path) -> str:
    catalogue = json.loads(output_of(program, "--cumem_describe"))
    cases = output_of(program, "--benchmark_list_tests").replace("/manual_time", "").splitlines()
    return "\n".join(
        [
            INTRODUCTION,
            families(catalogue, cases),
            memories(catalogue),
            routes(catalogue),
            calls_table("File loaders", "`file_load` compares these.", catalogue["loaders"]),
            calls_table("File writers", "`file_store` compares these.", catalogue["writers"]),
            calls_table(
                "Block routes",
                "`blocks_h2d` and `blocks_d2h` compare these.",
                catalogue["block_routes"],
            ),
            workload_strategies(catalogue),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/cumem_bench")
    parser.add_argument("-o", "--output", type=Path, default=PAGE, help="write this file instead")
    arguments = parser.parse_args()
    try:
        arguments.output.write_text(page_for(arguments.program), encoding="utf-8")
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
