"""Write one self-contained page for a design review.

Beside FILE.html go FILE.findings.md and FILE.cases.csv. Add a doctor's JSON to the inputs to show
its answers. Prints the page's path and what it opens with.
"""

import argparse
from pathlib import Path

from cumem.commands._charts import add_inputs, read_views
from cumem.commands._outputs import add_output, check_writable
from cumem.errors import ExitCode, InputError
from cumem.system.files import write_output
from cumem.text.console import printable, show

_BESIDE = (".findings.md", ".cases.csv")


def configure(parser: argparse.ArgumentParser) -> None:
    add_output(parser, "-o", "--output", beside=_BESIDE, required=True, metavar="FILE.html")
    add_inputs(parser)


def run(args: argparse.Namespace) -> ExitCode:
    page: Path = args.output
    if page.suffix.lower() not in {".html", ".htm"}:
        raise InputError(f"{page}: the page's name must end in .html")
    findings, cases = map(page.with_suffix, _BESIDE)
    check_writable(page, findings, cases)
    views = read_views(args)

    from cumem.report.page import render_page
    from cumem.report.review import review_of
    from cumem.report.table import render_csv, rows_of
    from cumem.report.text import render_markdown, render_summary

    review, rows = review_of(views, args.note), rows_of(views)
    texts = {
        page: render_page(review, rows),
        findings: render_markdown(review),
        cases: render_csv(rows),
    }
    for path, text in texts.items():
        write_output(path, text)
    show(f"{printable(str(page))}\n{render_summary(review)}\n")
    return ExitCode.OK
