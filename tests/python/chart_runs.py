"""Runs for the tests of the charts and the report."""

import gzip
import json
import re
from pathlib import Path
from xml.etree import ElementTree as ET

from cumem.advice.summary import forecast_of
from cumem.analysis.pooling import group_runs
from cumem.analysis.view import View
from cumem.charts.render import render
from cumem.charts.sheets import all_sheets
from cumem.reader import parse_run
from documents import document, row

SAMPLE = Path(__file__).parent / "data" / "h200_sample.json.gz"
"""Five kinds of memory at two sizes, cut from a real run. Its figures are not current."""
HOSTILE = '=1+1</script><img src=x onerror="window.hacked=1">$\\frac{a$ [x](y) |`\x1b[2J'
MIB = 2**20


def sample(pattern="", **context):
    """The sample's rows that match, as a complete run."""
    content = json.loads(gzip.decompress(SAMPLE.read_bytes()))
    rows = [r for r in content["benchmarks"] if re.search(pattern, r["name"])]
    planned = {"cumem_planned_cases": str(len(rows))}
    return {"context": content["context"] | planned | context, "benchmarks": rows}


def link_row(name, seconds, to_device=1, to_host=0, mib=100, **fields):
    """A kernel or a transfer; `to_device` and `to_host` count arrays."""
    size = mib * MIB
    return row(
        f"{name}/size:{mib}MiB",
        seconds,
        bytes_per_second=max(to_device + to_host, 1) * size / seconds,
        bytes_to_device=to_device * size,
        bytes_to_host=to_host * size,
        **fields,
    )


def with_interval(seconds, share, **fields):
    """A row's own interval, `share` of its time to each side."""
    ends = {"low_seconds": seconds * (1 - share), "high_seconds": seconds * (1 + share)}
    return {"rounds": 4, "disturbed_rounds": 0, **ends, **fields}


def ours(rows, **context):
    """As cumem_bench 0.1.0 writes it, with no catalogue."""
    return document(rows, cumem_schema="1", **context)


def pooled_runs_of(*contents, separate=False):
    runs = [parse_run(json.dumps(content).encode(), "run.json") for content in contents]
    return group_runs(runs, separate=separate)


def pooled(*contents):
    (machine,) = pooled_runs_of(*contents)
    return machine


def views_of(*contents):
    return [View(run) for run in pooled_runs_of(*contents)]


def sheets_of(*contents, note=""):
    forecasts = {view: forecast_of(view) for view in views_of(*contents)}
    return {sheet.name: sheet for sheet in all_sheets(forecasts, note)}


def concluded(name, *contents):
    """A chart's title and the line under it, without curly quotes and multiplication signs."""
    return ascii_of(sheets_of(*contents)[name].chart.conclusion.text)


def ascii_of(text):
    return text.translate({0x201C: "'", 0x201D: "'", 0xD7: "x"})


def drawn(name, *contents, note=""):
    return render(sheets_of(*contents, note=note)[name], ["svg"], live_text=True)["svg"]


def bold_texts(data):
    nodes = ET.fromstring(data).iter("{http://www.w3.org/2000/svg}text")
    bold = re.compile("font(-weight)?: (700|bold)")
    return [node.text for node in nodes if bold.search(node.get("style", ""))]


def svg_texts(data):
    """In drawing order. The SVG must hold its text as text."""
    nodes = ET.fromstring(data).iter("{http://www.w3.org/2000/svg}text")
    return [(node.text or "").strip() for node in nodes]
