"""What to choose, by size and number of batches."""

from matplotlib.artist import Artist
from matplotlib.colors import to_hex, to_rgb
from matplotlib.patches import Patch

from cumem.analysis.choices import ChoiceMap, Spot
from cumem.analysis.decision import KERNEL, conclusion_of
from cumem.analysis.words import PLAIN_COPY, Label, Words
from cumem.charts.chart import Chart
from cumem.charts.marks.grid import Cell, grid_body
from cumem.charts.palette import distinct_looks
from cumem.text.units import counted, factor, size_label

WINNER_MAP = "winner"
_TIE_TINT = 0.45


def winner_map(words: Words, choices: ChoiceMap) -> Chart:
    """A cell's letter is a safe choice. Only a cell without a tie calls it the fastest."""
    strategies = [rule.strategy for rule in choices.rules]
    letters = {strategy: chr(ord("A") + index) for index, strategy in enumerate(strategies)}
    colours = {name: look.colour for name, look in distinct_looks(strategies).items()}

    def cell(spot: Spot) -> Cell:
        if not (contest := choices.contests.get(spot)):
            return Cell("not measured")
        strategy, ties = choices.choice(spot), len(contest.leaders)
        head = letters[strategy]
        if strategy != PLAIN_COPY and (gain := contest.gain(strategy)):
            head += f": {'~' * contest.options[strategy].extrapolated}{factor(gain)}"
        if ties > 1:
            return Cell(f"{head}\n{ties} tie", _tinted(colours[strategy]))
        return Cell(f"{head}\nfastest", colours[strategy], bold=True)

    keys: dict[Label, Artist] = {
        Label(name, f"{letters[name]}: {words.plain(name)}"): Patch(color=colours[name])
        for name in strategies
    }
    body = grid_body(
        [Label(size_label(size)) for size in choices.sizes],
        [counted(batches, "batch", "batches") for batches in choices.batches],
        [[cell((size, batches)) for batches in choices.batches] for size in choices.sizes],
        keys,
    )
    notes = [
        (
            "Letter: a safe choice, which nothing clearly beats, and its speed over the baseline's."
            " Pale: a tie, with no winner. A batch is one filling of the same arrays. Predicted"
            f" for {KERNEL}, with getting, filling and releasing them."
        ),
        *choices.notes,
    ]
    if any(contest.best.extrapolated for contest in choices.contests.values()):
        notes.append("~: extrapolated beyond the measured sizes.")
    subject = "What to use, by size of array and number of batches"
    if choices.starts_pageable:
        subject = "What to use when the data is in pageable memory already"
    elif choices.passes > 1:
        subject = f"What to use when the kernel reads each batch {choices.passes} times"
    view = f"{'pageable' if choices.starts_pageable else 'any'}_passes{choices.passes}"
    footer = "Predicted. Cells: a safe choice, and its speed over plain cudaMemcpy's. Pale: a tie."
    found = conclusion_of(words, choices)
    return Chart(WINNER_MAP, view, subject, found, body, notes, footer=footer)


def _tinted(colour: str) -> str:
    red, green, blue = (1 - _TIE_TINT * (1 - channel) for channel in to_rgb(colour))
    return to_hex((red, green, blue))
