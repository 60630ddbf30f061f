"""What it costs that the CPU and the GPU take turns on the arrays. Most rows time one alone."""

from statistics import median

from cumem.advice.cpu_access import Points, even_out, times_by_size
from cumem.advice.curve import Curve
from cumem.advice.estimate import Estimate
from cumem.advice.names import KERNEL
from cumem.advice.rows import Rows
from cumem.advice.workload import INPUTS


class CacheEffects:
    """From counters of the kernel's rows. Without them, every effect is zero."""

    def __init__(self, rows: Rows) -> None:
        def counter(name: str) -> dict[str, Points]:
            strategies = rows.names(KERNEL, parts=2)
            return {each: rows.points(f"{KERNEL}/{each}", name) for each in strategies}

        races, reads = counter("p50_seconds"), counter("read_back_seconds")
        usual_read = _medians(reads)
        self._write_rate = _least_seconds_a_byte(_medians(counter("refill_seconds"))) / INPUTS
        self._read_rate = _least_seconds_a_byte(usual_read)
        fresh, first = counter("fresh_inputs_seconds"), counter("first_use_seconds")
        self._fresh = {name: _excess(points, races[name]) for name, points in fresh.items()}
        self._first = {name: _excess(points, fresh[name]) for name, points in first.items()}
        self._cold = {name: _excess(points, usual_read) for name, points in even_out(reads).items()}

    def write(self, alone: Estimate, size: int) -> Estimate:
        """`alone` may have run in a core's own cache, from which the GPU takes the array."""
        return _at_least(alone, self._write_rate * size)

    def read(self, alone: Estimate, size: int, strategy: str) -> Estimate:
        """The same, plus what it adds that this strategy leaves its output colder than most."""
        usual = _at_least(alone, self._read_rate * size)
        return usual + _capped(self._cold.get(strategy), size)

    def fresh_inputs(self, strategy: str, size: int) -> Estimate:
        """How much longer the GPU's part takes when the CPU has just written the inputs."""
        return _capped(self._fresh.get(strategy), size)

    def first_use(self, strategy: str, size: int) -> Estimate:
        """How much longer it takes again when the GPU has never seen the arrays."""
        return _capped(self._first.get(strategy), size)


def _at_least(time: Estimate, seconds: float) -> Estimate:
    return time + Estimate(max(0.0, seconds - time.value))


def _medians(strategies: dict[str, Points]) -> Points:
    return {size: Estimate(median(times)) for size, times in times_by_size(strategies).items()}


def _least_seconds_a_byte(points: Points) -> float:
    """Zero for a single size, whose rate says nothing about smaller arrays."""
    return min(time.value / size for size, time in points.items()) if len(points) > 1 else 0.0


def _excess(points: Points, base: Points) -> Points:
    return {size: time.excess_over(base[size]) for size, time in points.items() if size in base}


def _capped(points: Points | None, size: int) -> Estimate:
    """The caches hold only so much, so an effect grows no further past the largest size."""
    return Curve(points).at(min(size, max(points))) if points else Estimate()
