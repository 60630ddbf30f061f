"""Which strategy suits a workload, measured or estimated from one run.

    decision = Advisor(view).decide(Workload(in_bytes=2**24, kernel_seconds=0.003))
    decision.choice.name

Keep one `Advisor` for many workloads: it indexes the run once.
"""

from cumem.advice.advisor import Advisor
from cumem.advice.decision import Candidate, Decision
from cumem.advice.workload import Workload

__all__ = ["Advisor", "Candidate", "Decision", "Workload"]
