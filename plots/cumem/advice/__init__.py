"""Which strategy suits a workload, predicted from the rows of one run.

    advisor = Advisor(run)
    advice = advisor.advise(Workload(size=2**24, batches=100, passes=4))
    advice.ranking[0].strategy

Keep one `Advisor` for many workloads: it indexes the run once.
"""

from cumem.advice.advisor import Advice, Advisor, LeftOut
from cumem.advice.crossovers import Winner
from cumem.advice.ranking import Prediction
from cumem.advice.workload import Cache, Source, Workload

__all__ = ["Advice", "Advisor", "Cache", "LeftOut", "Prediction", "Source", "Winner", "Workload"]
