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

Everything that a case's name can hold, and the calls behind it. This page is generated from
`cumem_bench --cumem_describe` and `--benchmark_list_tests`. [Method](method.md) says what is timed,
and [Reference](reference.md) has the flags and counters.

[Families](#families) · [Memory kinds](#memory-kinds) · [Routes](#routes) ·
[File loaders](#file-loaders) · [File writers](#file-writers) · [Block routes](#block-routes) ·
[Workload strategies](#workload-strategies)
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


def default_values(cases: list[str]) -> str:
    values: dict[str, dict[str, None]] = {}
    for part in (part for case in cases for part in case.split("/") if ":" in part):
        key, value = part.split(":", 1)
        values.setdefault(key, {})[value] = None
    return "<br>".join(f"`{key}:` {', '.join(taken)}" for key, taken in values.items())


def families(catalogue: Entry, cases: list[str]) -> str:
    def row(family: Entry) -> list[str]:
        own = [case for case in cases if case.split("/")[0] == family["name"]]
        return [code(family["name"]), f"{family['summary']}<br>{code(own[0])}", default_values(own)]

    return section(
        "Families",
        "A family is one kind of measurement, and the first part of a name. Not every\n"
        "combination of its values is a case.",
        ["family", "what it measures, and its first case", "values in a default run"],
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
        "A memory kind is where an array lives. With one of its routes it makes a *strategy*,\n"
        "such as `host_alloc/copy`.",
        ["memory", "what it is", "to get it", "to release it"],
        map(row, catalogue["memories"]),
    )


def routes(catalogue: Entry) -> str:
    return section(
        "Routes",
        "A route is how the kernel gets at the data. Its set-up is outside a kernel's time.",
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
    jobs: dict[tuple[str, str], list[Entry]] = {}
    for strategy in catalogue["workload_strategies"]:
        jobs.setdefault((strategy["source"], strategy["buffers"]), []).append(strategy)

    def marked(strategy: Entry) -> str:
        name = code(strategy["name"])
        return f"{name} (stalls)" if strategy["stalls"] else name

    return section(
        "Workload strategies",
        "What [a workload](workload.md) measures, the simplest first. One that *stalls* makes a\n"
        "call in every batch that waits for all running kernels. [`cumem advise`](advice.md)\n"
        "prints the calls of the one that it chooses.",
        ["`source`", "`buffers`", "strategies"],
        (
            [code(source), code(buffers), ", ".join(map(marked, strategies))]
            for (source, buffers), strategies in jobs.items()
        ),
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
            calls_table("File loaders", "The strategies of `file_load`.", catalogue["loaders"]),
            calls_table("File writers", "The strategies of `file_store`.", catalogue["writers"]),
            calls_table(
                "Block routes",
                "The strategies of `blocks_h2d` and `blocks_d2h`.",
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
