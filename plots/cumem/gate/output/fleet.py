"""A fleet's status for a terminal, a script and Prometheus."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

from cumem.gate.history.night_id import date_label
from cumem.gate.output.wording import coverage
from cumem.gate.status import NodeStatus, Trouble
from cumem.health import Verdict
from cumem.text.console import printable
from cumem.text.units import counted

_GAUGES: dict[str, tuple[str, Callable[[NodeStatus], float]]] = {
    "ok": ("1 if the node has no trouble.", lambda node: not node.troubles),
    "judged_cases": ("Cases judged on the last night.", lambda node: node.judgement.judged),
    "regressed_cases": ("Cases that regressed.", lambda node: len(node.judgement.regressions)),
    "last_night_timestamp_seconds": ("Its start.", lambda node: node.last_night.timestamp()),
}


def render_fleet(nodes: Sequence[NodeStatus]) -> str:
    judged = counted(sum(node.judgement.judged for node in nodes), "case")
    nights = counted(sum(node.judgement.baseline_nights or 0 for node in nodes), "night")
    tally = ", ".join(f"{n} {state}" for state, n in Counter(node.state for node in nodes).items())
    calm = "Too early to tell" if any(node.judgement.doubt for node in nodes) else "All well"
    verdict = "NEEDS ATTENTION" if any(node.troubles for node in nodes) else calm
    lines = [f"Judged {judged} against {nights}, on {counted(len(nodes), 'node')}"]
    lines += [f"{verdict}: {tally}", ""]
    for node in nodes:
        where = ", ".join(filter(None, [node.series.machine, node.gpu_name]))
        date = date_label(node.last_night)
        lines.append(f"{node.state:<10} {where}: {date}. {coverage(node.judgement)}")
        lines += [f"{'':<12} {trouble.value}: {why}" for trouble, why in node.troubles.items()]
        if (health := node.judgement.health) and health.verdict is Verdict.UNKNOWN:
            lines.append(f"{'':<12} health: {health.headline}")
    return "".join(f"{printable(line)}\n" for line in lines)


def render_fleet_json(nodes: Sequence[NodeStatus]) -> str:
    listed = [
        {
            "machine": node.series.machine,
            "gpu": node.gpu_name,
            "state": node.state,
            "troubles": {trouble.value: why for trouble, why in node.troubles.items()},
            "last_night": node.last_night.isoformat(),
            "judged_cases": node.judgement.judged,
            "baseline_nights": node.judgement.baseline_nights,
            "regressions": [case.name for case in node.judgement.regressions],
            "health": node.judgement.health and node.judgement.health.as_json(),
        }
        for node in nodes
    ]
    document = {"ok": not any(node.troubles for node in nodes), "nodes": listed}
    return json.dumps(document, indent=1) + "\n"


def render_prometheus(nodes: Sequence[NodeStatus]) -> str:
    lines = []
    for name, (meaning, value) in _GAUGES.items():
        lines += _header(name, meaning)
        lines += [f"cumem_node_{name}{{{_labels(node)}}} {value(node):.0f}" for node in nodes]
    lines += _header("trouble", "1 if the node has this kind of trouble.")
    lines += [
        f'cumem_node_trouble{{{_labels(node)},kind="{kind.value}"}} {kind in node.troubles:d}'
        for node in nodes
        for kind in Trouble
    ]
    return "\n".join(lines) + "\n"


def _header(name: str, meaning: str) -> list[str]:
    return [f"# HELP cumem_node_{name} {meaning}", f"# TYPE cumem_node_{name} gauge"]


def _labels(node: NodeStatus) -> str:
    # Printable text has only the two characters that JSON and Prometheus escape alike.
    names = (node.series.machine, node.series.path.name)
    machine, gpu = (json.dumps(printable(name), ensure_ascii=False) for name in names)
    return f"machine={machine},gpu={gpu}"
