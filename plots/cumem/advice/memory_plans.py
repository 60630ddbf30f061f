"""Plans for inputs that the CPU writes: into memory of its choice, or into its own heap arrays."""

from dataclasses import dataclass, field

from cumem.advice.cache_effects import CacheEffects
from cumem.advice.cost_reader import CostReader
from cumem.advice.estimate import Estimate
from cumem.advice.lifecycles import array_cost, first_write_surcharge, working_set_cost
from cumem.advice.names import (
    CPU_COPY,
    CPU_READ,
    CPU_WRITE,
    KERNEL,
    PAGEABLE,
    REGISTER_FILLED,
    REGISTERED_HEAP,
    RING_MEMORY,
)
from cumem.advice.plan import Plan, Step
from cumem.advice.route_costs import batch_cost, setup_calls, setup_cost
from cumem.advice.rows import Rows
from cumem.advice.side_effects import free_stalls, pinned_bytes, unregisters_each_batch
from cumem.advice.workload import ARRAYS, INPUTS, Source, Workload
from cumem.model.catalogue import Calls, Catalogue, Memory


@dataclass(frozen=True)
class _Input:
    """How one input array comes to be in the strategy's memory."""

    fill: Estimate
    allocated: bool = True
    """False for an array that the application has already."""
    once: Estimate = field(default_factory=Estimate)
    get: Calls = ()
    release: Calls = ()
    batch: Calls = ()


def strategies(rows: Rows) -> list[tuple[str, str]]:
    """Each memory and route that starts on the host, whether the run or its catalogue names it."""
    names = dict.fromkeys([*rows.names(KERNEL, parts=2), *rows.catalogue.strategies])
    pairs = (name.split("/") for name in names if name.count("/") == 1)
    return [
        (memory, route)
        for memory, route in pairs
        if rows.catalogue.route(route).crosses_link and ":" not in route
    ]


def memory_plans(rows: Rows, caches: CacheEffects, workload: Workload) -> list[Plan]:
    return [
        _plan(CostReader(rows, workload.size), caches, workload, memory, route)
        for memory, route in strategies(rows)
        if not rows.catalogue.memory(memory).from_file
    ]


def _input(costs: CostReader, source: Source, memory: str) -> _Input:
    kind = costs.catalogue.memory(memory)
    if source is Source.ANY:
        fill = costs.cpu_cost(f"{CPU_WRITE}/{memory}", ARRAYS)
        return _Input(fill, get=kind.get, release=kind.release)
    if memory == PAGEABLE:
        return _Input(costs.cpu_cost(f"{CPU_WRITE}/{PAGEABLE}", ARRAYS), allocated=False)
    if memory == REGISTERED_HEAP:
        return _Input(
            costs.cpu_cost(f"{CPU_WRITE}/{PAGEABLE}", ARRAYS),
            allocated=False,
            once=costs.cost(f"{REGISTER_FILLED}/{PAGEABLE}"),
            # Its last call pins the array, and its first on release unpins it.
            get=tuple(f"{call} on the array that you have" for call in kind.get[-1:]),
            release=kind.release[:1],
        )
    host_arrays = ARRAYS + INPUTS
    write = costs.cpu_cost(f"{CPU_WRITE}/{PAGEABLE}", host_arrays)
    copy = costs.cpu_cost(f"{CPU_COPY}/{memory}", host_arrays / 2)  # Its row has two arrays.
    batch = ("memcpy each input into its new array",)
    return _Input(write + copy, get=kind.get, release=kind.release, batch=batch)


def _migration_back(costs: CostReader, memory: str, route: str) -> Estimate:
    """What it adds to writing an input that the last batch left it on the GPU."""
    stem = f"{CPU_WRITE}/{memory}/pages:device"
    migrates = costs.catalogue.route(route).migrates
    if not (costs.rows.has(stem) if migrates is None else migrates):
        return Estimate()
    return costs.cost(stem).excess_over(costs.cpu_cost(f"{CPU_WRITE}/{memory}", ARRAYS))


def _plan(
    costs: CostReader, caches: CacheEffects, workload: Workload, memory: str, route: str
) -> Plan:
    strategy = f"{memory}/{route}"
    gpu = batch_cost(costs, memory, route, workload.passes)
    gpu += caches.fresh_inputs(strategy, workload.size)
    output = costs.catalogue.memory(memory).outputs_in or memory
    inputs = _input(costs, workload.source, memory)
    migration = _migration_back(costs, memory, route) * INPUTS
    read = caches.read(costs.cost(f"{CPU_READ}/{output}"), workload.size, strategy)
    held = [memory] * INPUTS + [output]
    arrays = working_set_cost(costs, held) if inputs.allocated else array_cost(costs, output)
    fill = caches.write(inputs.fill, workload.size) * INPUTS
    once = arrays + inputs.once * INPUTS + setup_cost(costs, route)
    once += caches.first_use(strategy, workload.size)
    if inputs.allocated:
        once += first_write_surcharge(costs, memory, fill)
    ring = costs.bytes_counter(f"{KERNEL}/{strategy}", "ring_bytes")
    pinned = pinned_bytes(costs.rows, held, workload.size)
    stalls = unregisters_each_batch(costs.catalogue.route(route))
    return Plan(
        strategy=strategy,
        title=costs.catalogue.strategy(strategy).title,
        fixed=once - migration,  # The first batch finds its inputs on the host.
        cpu_per_batch=fill + migration + read,
        gpu_per_batch=gpu,
        pinned_bytes=None if pinned is None or stalls else pinned + ring,
        free_stalls=stalls or free_stalls(costs.rows, [*held, RING_MEMORY] if ring else held),
        fills_device=costs.catalogue.route(route).fills_device,
        steps=_steps(costs, inputs, costs.catalogue.memory(output), memory, route),
        costs=costs,
        stalls_each_batch=stalls,
    )


def _steps(
    costs: CostReader, inputs: _Input, output: Memory, memory: str, route: str
) -> tuple[Step, ...]:
    def for_arrays(verb: str, of_input: Calls, of_output: Calls) -> list[Step]:
        if of_input == of_output:
            return [Step(f"{verb} each array", of_input)]
        return [Step(f"{verb} each input", of_input), Step(f"{verb} the output", of_output)]

    return recipe_steps(costs.catalogue, memory, route) or (
        *for_arrays("get", inputs.get, output.get),
        Step("set up", setup_calls(costs, memory, route)),
        Step("each batch", inputs.batch + costs.catalogue.route(route).batch),
        *for_arrays("release", inputs.release, output.release),
    )


def recipe_steps(catalogue: Catalogue, memory: str, route: str) -> tuple[Step, ...]:
    """The recipe as it stands, for a catalogue that does not say when each call is made."""
    recipe = catalogue.strategy(f"{memory}/{route}").recipe
    is_in_steps = catalogue.memory(memory).get and catalogue.route(route).batch
    return () if is_in_steps or not recipe else (Step("in order", tuple(recipe.splitlines())),)
