"""Write one self-contained page for a design review.

Beside FILE.html go FILE.findings.md and FILE.cases.csv. Add a doctor's JSON to the inputs to show
its answers. Prints the page's path and what it opens with.
"""

import argparse
from pathlib import Path

from cumem.commands._charts import add_inputs, read_views
from cumem.commands._shared import check_outputs, write_output
from cumem.errors import ExitCode, InputError
from cumem.text.console import printable, show


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.html")
    add_inputs(parser)


def run(args: argparse.Namespace) -> ExitCode:
    page: Path = args.output
    if page.suffix.lower() not in {".html", ".htm"}:  # which also keeps an input from being lost
        raise InputError(f"{page}: the page's name must end in .html")
    findings, cases = page.with_suffix(".findings.md"), page.with_suffix(".cases.csv")
    check_outputs(page, findings, cases)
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
