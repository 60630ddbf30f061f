"""What to choose, by size and number of batches."""

from matplotlib.artist import Artist
from matplotlib.colors import to_hex, to_rgb
from matplotlib.patches import Patch

from cumem.advice import Decision
from cumem.advice.summary import BATCHES, ChoiceMap, instruction
from cumem.analysis.statement import Conclusion
from cumem.analysis.words import Label
from cumem.charts.chart import Chart
from cumem.charts.marks.grid import Cell, grid_body
from cumem.charts.palette import distinct_looks
from cumem.text.units import counted, factor, listed, size_label

WINNER_MAP = "winner"
_TIE_TINT = 0.45


def winner_map(choices: ChoiceMap) -> Chart:
    """A cell's letter is the choice. Only a cell with no strategy near it calls it the fastest."""
    letters = {strategy: chr(ord("A") + index) for index, strategy in enumerate(choices.choices)}
    colours = {name: look.colour for name, look in distinct_looks(list(letters)).items()}

    def cell(decision: Decision) -> Cell:
        if not (choice := decision.choice):
            return Cell("not measured")
        head, colour = letters[choice.name], colours[choice.name]
        if decision.speedup and choice is not decision.baseline:
            head += f": {'~' * bool(choice.extrapolated)}{factor(decision.speedup)}"
        if decision.ties:
            return Cell(f"{head}\n{len(decision.leaders)} tie", _tinted(colour))
        if decision.undecided:
            return Cell(f"{head}\ntoo close to tell", _tinted(colour))
        return Cell(f"{head}\nfastest", colour, bold=True)

    keys: dict[Label, Artist] = {
        Label(name, f"{letter}: {choices.choices[name]}"): Patch(color=colours[name])
        for name, letter in letters.items()
    }
    body = grid_body(
        [Label(size_label(size)) for size in choices.sizes],
        [counted(batches, "batch", "batches") for batches in BATCHES],
        [[cell(choices.decisions[size, n]) for n in BATCHES] for size in choices.sizes],
        keys,
    )
    notes = [
        (
            "Each cell is the answer of cumem advise --size: vector add, with getting, filling and"
            " releasing its arrays. A batch is one filling of them. ~ marks an extrapolation. A job"
            " that the run measured is not estimated."
        )
    ]
    if left_out := list(choices.typical.left_out):
        notes.append(f"Skipped, set aside or not measured: {listed(left_out, 6)}.")
    workload = choices.typical.workload
    subject = "What to use, by size of array and number of batches"
    if workload.source == "pageable":
        subject = "What to use when the data is in pageable memory already"
    elif workload.passes > 1:
        subject = f"What to use when the kernel reads each batch {workload.passes} times"
    footer = "Estimated. Cells: the choice, and its speed over plain cudaMemcpy's. Pale: a tie."
    title = Conclusion(instruction(choices.typical))
    view = f"{workload.source}_passes{workload.passes}"
    return Chart(WINNER_MAP, view, subject, title, body, notes, footer=footer)


def _tinted(colour: str) -> str:
    red, green, blue = (1 - _TIE_TINT * (1 - channel) for channel in to_rgb(colour))
    return to_hex((red, green, blue))
