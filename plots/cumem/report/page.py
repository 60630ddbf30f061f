"""The review as one HTML file that loads nothing else."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from cumem import __version__
from cumem.analysis.intervals import Basis, basis_of
from cumem.analysis.pooling import POOLING_WINDOW_HOURS
from cumem.charts.parallel import render_all
from cumem.charts.render import Sheet
from cumem.report.facts import main_facts, other_facts
from cumem.report.gallery import first_sheets, sections_of
from cumem.report.glossary import glossary
from cumem.report.review import Review
from cumem.report.table import Row
from cumem.text import units
from cumem.text.console import printable

_INTERVALS = {
    Basis.ROUNDS: "where another run on this machine should land nine times in ten",
    Basis.REPEATS: "from the fastest to the slowest repetition",
    Basis.DEVIATION: "about two standard deviations of the repetitions to each side",
    Basis.SAMPLES: "the 10th to 90th percentile of one repetition's samples",
}


def render_page(review: Review, rows: list[Row]) -> str:
    firsts, sections = first_sheets(review), sections_of(review)
    pooled_runs = [run.pooled for run in review.runs]
    in_sections = [sheet for sheets in sections.values() for sheet in sheets]
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters.update(
        image=_images([*filter(None, firsts), *in_sections]),
        duration=units.duration,
        size=units.size_label,
        number=units.number,
    )
    bases = {basis_of(row.case) for row in rows if row.point}
    script = _asset("review.js")
    return environment.from_string(_asset("review.html.j2")).render(
        review=review,
        firsts=firsts,
        sections=sections,
        main_facts=main_facts(pooled_runs),
        other_facts=other_facts(pooled_runs),
        glossary=glossary(pooled_runs),
        rows=rows,
        interval_meanings=[text for basis, text in _INTERVALS.items() if basis in bases],
        window_hours=POOLING_WINDOW_HOURS,
        version=__version__,
        style=Markup(_asset("review.css")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("cumem.report").joinpath(name).read_text(encoding="utf-8")


def _visible(value: object) -> object:
    """Spells out control characters, which could reorder the text around them."""
    return printable(value) if type(value) is str else value


def _images(sheets: Sequence[Sheet]) -> Callable[[Sheet], Markup]:
    """In an `img`, an SVG can neither run a script nor clash with another's ids."""
    rendered = render_all(sheets, ["svg"], live_text=True)
    svgs = {id(sheet): drawn["svg"] for sheet, drawn in zip(sheets, rendered, strict=True)}
    return lambda sheet: Markup(f"data:image/svg+xml;base64,{b64encode(svgs[id(sheet)]).decode()}")
