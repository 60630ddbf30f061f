"""A decision in plain words. A sentence is empty where there is nothing to say."""

from cumem.analysis.race.decision import WORTH_SIMPLICITY, Contender, Decision, much_to_pin
from cumem.analysis.race.job import Job
from cumem.analysis.trust import is_busy
from cumem.model import Context
from cumem.text.units import amount, counted, duration, listed, number, rate, times

STALLS = "Every batch makes a call that waits for all running kernels of the process."
_CPU_WORK = {"write the input": "write_seconds", "read the output": "read_seconds"}
_FAR_BEYOND = 8
_MUCH_LONGER = 1.5
_TIES_NAMED = 4
_FEWEST_ROUNDS = 3


def measure(job: Job) -> str:
    return "mean latency" if job.rate else "time a batch"


def headline(decision: Decision) -> str:
    if not (choice := decision.choice):
        return "No strategy could be timed."
    job, seconds = decision.job, choice.time.value
    about = "about " * decision.is_estimate
    if not decision.keeps_up(choice):
        result = f"{about}{number(choice.counters['batches_per_second'])} batches a second"
    elif job.rate:
        result = f"a batch is done {about}{duration(seconds)} after it arrives, on average"
    elif job.only_moves:
        result = f"{about}{duration(seconds)}, or {rate((job.in_bytes + job.out_bytes) / seconds)}"
    else:
        result = f"{about}{duration(seconds)} a batch, or {number(1 / seconds)} a second"
    return f"Use {_named(choice)}: {result}."


def ties(decision: Decision) -> str:
    if not (choice := decision.choice):
        return ""
    if decision.ties:
        names = listed([each.way.name for each in decision.ties], _TIES_NAMED)
        return f"It ties with {names}. {_why_this_one(decision, choice)}"
    rival = next((each for each in decision.contenders if each is not choice), None)
    if not rival:
        return "No other strategy could be timed."
    if not decision.keeps_up(rival):
        return f"Next is {_named(rival)}, which does not keep up."
    if rival.missed_share and not choice.missed_share:
        return f"Next is {_named(rival)}, which misses {share(rival.missed_share)} of deadlines."
    ratio = rival.time.value / choice.time.value
    longer = f"{share(ratio - 1)} longer" if ratio < 2 else f"{times(ratio)} as long"
    return f"Nothing ties with it. Next is {_named(rival)}, which takes {longer}."


def gain(decision: Decision) -> str:
    choice, baseline = decision.choice, decision.baseline
    if not (choice and baseline):
        return "Plain cudaMemcpy could not be timed." if choice else ""
    if choice is baseline:
        return "None: this is plain cudaMemcpy, and nothing else is worth its trouble."
    if not decision.keeps_up(baseline):
        wanted = (decision.job.rate or 0) * decision.job.threads
        does = (
            f"does {number(baseline.counters['batches_per_second'])} batches a second of {wanted:g}"
        )
        if decision.keeps_up(choice):
            return f"Plain cudaMemcpy does not keep up: it {does}."
        faster = "Faster" if decision.beats_baseline(choice) else "Not clearly faster"
        return f"{faster} than plain cudaMemcpy, which {does}."
    plain = f"plain cudaMemcpy, which takes {duration(baseline.time.value)}"
    if baseline.missed_share:
        plain += f" and misses {share(baseline.missed_share)} of deadlines"
    if not decision.beats_baseline(choice):
        return f"Not clearly faster than {plain}."
    text = f"{times(baseline.time.value / choice.time.value)} as fast as {plain}."
    saved = baseline.time.value - choice.time.value
    batches = (choice.setup_seconds - baseline.setup_seconds) / saved
    if batches > 1 and not decision.job.rate:
        text += f" Its set-up is paid back after {batches + 0.5:,.0f} batches."
    return text


def price(decision: Decision) -> str:
    if not (choice := decision.choice):
        return ""
    figure = choice.counters.get
    parts = []
    if (pinned := figure("pinned_bytes")) is not None:
        parts.append(f"{amount(pinned)} of pinned memory" if pinned else "no pinned memory")
    if device := figure("device_bytes"):
        parts.append(f"{amount(device)} on the GPU")
    if cpus := figure("busy_cpus"):
        parts.append(f"{cpus:.1f} busy CPUs")
    if setup := figure("setup_seconds"):
        parts.append(f"{duration(setup)} to set up, once")
    text = listed(parts, len(parts))
    return f"{text[0].upper()}{text[1:]}." if text else ""


def cautions(decision: Decision) -> list[str]:
    if not (choice := decision.choice):
        return []
    job, figure = decision.job, choice.counters.get
    found = memory_cautions(figure("pinned_bytes", 0), choice.beyond_measured, decision.context)
    found += filter(None, [_lateness(decision, choice), _dominant_cpu_work(job, choice)])
    if choice.way.stalls:
        found.append(_stall_caution(decision))
    if job.only_moves and not job.rate:
        once = min(decision.contenders, key=_first_batch_seconds)
        if _first_batch_seconds(choice) > _MUCH_LONGER * _first_batch_seconds(once):
            found.append(
                f"That is for doing it again and again. To do it once, use {_named(once)}:"
                f" {duration(_first_batch_seconds(once))} with its set-up."
            )
    if choice.way.in_place and not job.code:
        found.append(
            "The kernel that stood in for yours reads each byte once a pass, in order. If yours"
            " reads bytes again or out of order, race it with --kernel-file."
        )
    if failed := [name for name, why in decision.left_out.items() if why.startswith("failed")]:
        found.append(f"What failed might have been faster: {listed(failed, _TIES_NAMED)}.")
    return found + _doubts(decision)


def _doubts(decision: Decision) -> list[str]:
    found = []
    disturbed, rounds = (
        sum(each.counters.get(counter, 0) for each in decision.contenders)
        for counter in ("disturbed_rounds", "rounds")
    )
    if is_busy(disturbed, rounds):
        count = counted(round(disturbed), "round")
        found.append(f"The machine was busy: something else disturbed {count}.")
    if any(0 < each.counters.get("rounds", 0) < _FEWEST_ROUNDS for each in decision.leaders):
        found.append("There was time for few rounds, so ties are rough: raise --time-budget.")
    return found


def memory_cautions(pinned_bytes: float, beyond_measured: float, context: Context) -> list[str]:
    found = []
    host, pins = context.amount("cumem_host_memory_bytes"), f"This pins {amount(pinned_bytes)}"
    if host and pinned_bytes > host:
        found.append(f"{pins}, and the machine has {amount(host)}: work on a piece at a time.")
    elif host and pinned_bytes > much_to_pin(context):
        found.append(f"{pins} of the machine's {amount(host)}, which nothing else can then use.")
    elif pinned_bytes > much_to_pin(context):
        found.append(f"{pins}; the run does not record whether the machine has that much.")
    if beyond_measured > _FAR_BEYOND:
        found.append(
            f"The size is {beyond_measured:,.0f} times the largest that was measured, and the time"
            " is taken to grow in proportion."
        )
    return found


def _lateness(decision: Decision, choice: Contender) -> str:
    if not decision.keeps_up(choice):
        return "No strategy keeps up with that rate, so the latency grows without end."
    if choice.missed_share:
        missed = share(choice.missed_share)
        able = filter(decision.keeps_up, decision.contenders)
        if punctual := next((each for each in able if not each.missed_share), None):
            return (
                f"It missed {missed} of deadlines, as one hiccup of the host can cause."
                f" The fastest that missed none is {_named(punctual)}."
            )
        return f"No strategy meets every deadline; this one misses {missed}."
    if decision.job.deadline_seconds and decision.is_estimate:
        return "An estimate has no worst case. Race the job before you rely on its deadline."
    return ""


def _dominant_cpu_work(job: Job, choice: Contender) -> str:
    work = {
        doing: seconds
        for doing, counter in _CPU_WORK.items()
        if (seconds := choice.counters.get(counter, 0))
    }
    seconds = sum(work.values())
    thread_seconds = choice.time.value * (1 if job.rate else job.threads)
    if job.in_flight > 1 or seconds <= thread_seconds / 2:  # another batch may hide it
        return ""
    return (
        f"Most of that time is the CPU's: a thread takes {duration(seconds)} a batch to"
        f" {' and '.join(work)}. If yours is quicker, the strategies differ by a larger share."
    )


def _stall_caution(decision: Decision) -> str:
    text = STALLS
    if calm := next((each for each in decision.contenders if not each.way.stalls), None):
        text += f" The best without one is {_named(calm)}, at {duration(calm.time.value)}."
    return text


def _first_batch_seconds(contender: Contender) -> float:
    return contender.setup_seconds + contender.time.value


def _why_this_one(decision: Decision, choice: Contender) -> str:
    simpler = [each for each in decision.ties if each.complexity < choice.complexity]
    if not simpler:
        return "Of these it is the simplest."
    flaws = dict.fromkeys(_flaw(decision, choice, each) for each in simpler)
    return f"What is simpler {' or '.join(flaws)}."


def _flaw(decision: Decision, choice: Contender, tie: Contender) -> str:
    if tie.way.stalls and not all(each.way.stalls for each in decision.leaders):
        return "stalls the GPU"
    if decision.pins_much(tie):
        return f"pins {amount(tie.counters['pinned_bytes'])}"
    if decision.beats_baseline(choice) and not decision.beats_baseline(tie):
        return "is not clearly faster than plain cudaMemcpy"
    return f"came out over {WORTH_SIMPLICITY:.0%} behind"


def _named(contender: Contender) -> str:
    way = contender.way
    return f'"{way.title}" ({way.name})' if way.title else way.name


def share(part: float) -> str:
    """Only nothing at all is 0%."""
    if 0 < part < 0.0005:
        return "<0.1%"
    return f"{part:.1%}" if 0 < part < 0.0995 else f"{part:,.0%}"
