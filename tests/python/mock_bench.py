"""Stands in for cumem_bench. MOCK_PLAN names a JSON file that says how each case behaves.

A behaviour is a time in seconds, "crash" or "hang". A list gives one for each time the case runs,
and its last holds from then on. Each case that starts is logged beside the plan. The doctor's
plan is its outcome and whether that is good, or an exit status. With `turns` in the plan it also
takes turns, in which each case takes its `turns` factor times its time.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

from documents import doctor_document, document, row, write


def measure(name, behaviour, log):
    earlier = [line.split()[0] for line in log.read_text().splitlines()].count(name)
    with log.open("a") as file:
        print(name, os.getpid(), file=file)
    if isinstance(behaviour, list):
        behaviour = behaviour[min(earlier, len(behaviour) - 1)]
    if behaviour == "crash":
        os.kill(os.getpid(), 9)
    if behaviour == "hang":
        time.sleep(60)
    return behaviour


def answer_as_doctor(outcome, path, context):
    if isinstance(outcome, int):
        return outcome
    write(path, doctor_document(*outcome, **context))
    return 0


def take_turns(plan, log, names, context):
    print(json.dumps({"context": context}), flush=True)
    for line in sys.stdin:
        name = json.loads(line)["case"]
        assert name in names
        seconds = plan["turns"] * measure(name, plan["cases"][name], log)
        print(json.dumps({"seconds": seconds, "cpu": 0}), flush=True)
    return 0


def main():
    plan_path = Path(os.environ["MOCK_PLAN"])
    plan, log = json.loads(plan_path.read_text()), plan_path.with_suffix(".log")
    flags = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
    context = {"cumem_schema": "1", "host_name": "mock", "process": f"{os.getpid()}"}
    if "--bad" in flags:
        print("unknown flag --bad", file=sys.stderr)
        return 2
    if "--cumem_describe" in flags:
        print(json.dumps(plan["catalogue"]))
        return 0 if plan["catalogue"] else 2
    if "--cumem_doctor" in flags:
        return answer_as_doctor(plan["doctor"], Path(flags["--benchmark_out"]), context)
    names = [n for n in plan["cases"] if re.search(flags["--benchmark_filter"], f"{n}/manual_time")]
    if "--benchmark_list_tests" in flags:
        print("".join(f"{name}/manual_time\n" for name in names), end="")
        return 0 if names else 2
    if "--cumem_turns" in flags:
        return take_turns(plan, log, names, context) if "turns" in plan else 2
    rows = []
    for name in names:
        rows.append(row(name, measure(name, plan["cases"][name], log)))
        content = document(rows, cumem_planned_cases=str(len(names)), **context)
        write(Path(flags["--benchmark_out"]), content)
    return plan["status"]


if __name__ == "__main__":
    sys.exit(main())
