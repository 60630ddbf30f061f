"""What `cumem diagnose` found: a step's time now, and after each fix."""

from cumem.analysis.intervals import Interval
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Label
from cumem.charts.chart import Chart
from cumem.charts.marks.bars import Bar, Panel, bars_body, plain_bar
from cumem.charts.marks.scales import time_scale
from cumem.charts.palette import look_of
from cumem.diagnose import words
from cumem.diagnose.diagnosis import Diagnosis
from cumem.text.units import duration


def fixes_chart(diagnosis: Diagnosis, subject: str) -> Chart:
    now = diagnosis.seconds
    rows, bars = [Label("now", "Now", is_baseline=True)], {"now": plain_bar(now, duration(now))}
    for finding in diagnosis.findings:
        if total := finding.total_speedup:
            left = now / total.value
            rows.append(Label(finding.kind, "+ " * (len(rows) > 1) + words.FIXES[finding.kind]))
            reading = Interval(left, now / total.high, now / total.low)
            bars[finding.kind] = Bar(reading, duration(left), look_of("zero_copy").colour, True)
    body = bars_body(rows, [Panel(time_scale(f"Time of {words.unit(diagnosis)}"), bars)])
    footer = f"Predicted from the profile, less the profiler's own cost: {words.basis(diagnosis)}."
    footer += " The fixes assume that buffers can be kept." * (len(rows) > 1)
    return Chart(
        "diagnose", "", subject, Conclusion(words.headline(diagnosis)), body, footer=footer
    )
