"""Takes nested containers apart, and puts the like of them together around new leaves."""

import copy
import dataclasses
from collections import UserDict, deque
from collections.abc import Callable, Mapping
from typing import Any

SEQUENCES = (list, tuple, deque)
# Gives a node's result, once the copies are made.
Result = Callable[[], Any]
# Is given a node, its part of `out` and its path. It returns None for a node that is no array.
Visit = Callable[[Any, Any, str], Result | None]


def walk(node: Any, out: Any, path: str, visit: Visit) -> Result:
    if result := visit(node, out, path):
        return result
    children = _children(node)
    if children is None:
        return lambda: node
    outs = dict.fromkeys(children) if out is None else _children(out)
    if outs is None or outs.keys() != children.keys():
        raise ValueError(f"out{path} does not have the structure of data{path}")
    results = {
        key: walk(child, outs[key], f"{path}[{key!r}]", visit) for key, child in children.items()
    }
    return lambda: _rebuild(node, {key: result() for key, result in results.items()})


def is_container(node: Any) -> bool:
    return isinstance(node, (*SEQUENCES, Mapping)) or dataclasses.is_dataclass(type(node))


def _children(node: Any) -> dict[Any, Any] | None:
    if not is_container(node):
        return None
    if isinstance(node, Mapping):
        return dict(node.items())
    if isinstance(node, SEQUENCES):
        return dict(enumerate(node))
    return {field.name: getattr(node, field.name) for field in dataclasses.fields(node)}


def _rebuild(node: Any, children: dict[Any, Any]) -> Any:
    if isinstance(node, tuple):
        values = children.values()
        return type(node)(*values) if hasattr(node, "_fields") else type(node)(values)
    # A copy keeps the class and what else it holds. But that of another mapping could share its
    # items with the original.
    if isinstance(node, (list, deque, dict, UserDict)):
        rebuilt: Any = copy.copy(node)
        for key, child in children.items():
            rebuilt[key] = child
        return rebuilt
    if isinstance(node, Mapping):
        return children
    rebuilt = copy.copy(node)
    for name, child in children.items():
        object.__setattr__(rebuilt, name, child)
    return rebuilt
