"""The strategies that suit a job, simplest first."""

from collections.abc import Iterator

from cumem.advice.names import COPY, PAGEABLE, PLAIN_STRATEGY, REGISTERED_HEAP, STAGED
from cumem.advice.rows import Rows
from cumem.analysis.race import Job
from cumem.model.catalogue import Catalogue, WorkloadStrategy

_IN_PLACE, _SPLIT = "zero_copy", "pipelined"
_POOL = "host_pool"
_PLAIN_LOADER = "mmap_copy"


def ways_for(rows: Rows, job: Job) -> list[WorkloadStrategy]:
    ways = rows.catalogue.ways(job.source, job.buffers) or _ways_of_0_1(rows.catalogue, job)
    return [
        job.tailor(way)
        for way in ways
        if (job.split or not way.splits) and not (way.in_place and job.only_moves)
    ]


def _ways_of_0_1(catalogue: Catalogue, job: Job) -> Iterator[WorkloadStrategy]:
    """That release had no workloads, so they are put together from its other entries."""
    if job.source == "file":
        for loader in catalogue.loaders.values():
            yield WorkloadStrategy(
                f"file/{loader.name}",
                title=loader.title,
                baseline=loader.name == _PLAIN_LOADER,
                stalls=bool(loader.pins_file),
                setup=catalogue.route(STAGED).setup[:1] * loader.uses_ring,
                batch=loader.calls,
            )
        return
    yield _from_memory(catalogue, job, PAGEABLE, COPY)
    pools = [_POOL] * (job.source == "any" and job.buffers == "new")
    registered = "register_huge" if job.source == "any" else REGISTERED_HEAP
    for memory in ("host_alloc", *pools, registered):
        yield from (_from_memory(catalogue, job, memory, route) for route in (COPY, _IN_PLACE))
    yield _from_memory(catalogue, job, PAGEABLE, STAGED)
    yield _from_memory(catalogue, job, "host_alloc", _SPLIT)


def _from_memory(catalogue: Catalogue, job: Job, memory: str, route: str) -> WorkloadStrategy:
    name, kind, how = f"{memory}/{route}", catalogue.memory(memory), catalogue.route(route)
    get, release, batch, is_repeated = kind.get, kind.release, how.batch, job.buffers == "new"
    setup = how.setup
    if memory == _POOL:  # it is made once, and stays warm
        setup, get, release = get[:-2] + setup, get[-2:], release[:1]
    elif job.source != "any" and memory == PAGEABLE:
        get, release = (), ()
    elif job.source != "any" and memory == REGISTERED_HEAP:
        get, release = get[-1:], release[:1]
    elif job.source != "any":
        batch, is_repeated = ("memcpy the input in", *batch, "memcpy the output back"), False
    return WorkloadStrategy(
        name,
        title=catalogue.strategy(name).title,
        baseline=name == PLAIN_STRATEGY,
        stalls=is_repeated and bool(kind.pinned) and memory != _POOL,
        splits=route == _SPLIT,
        in_place=route == _IN_PLACE,
        setup=setup if is_repeated else get + setup,
        batch=get + batch + release if is_repeated else batch,
    )
