"""JUnit XML: a test for each case, and an error for each reason why the run is broken."""

from xml.etree import ElementTree as ET

from cumem.gate.health import PREFIX
from cumem.gate.output import wording
from cumem.gate.verdicts import CaseVerdict, Judgement, Verdict
from cumem.text.console import printable

_ELEMENTS = {Verdict.FAILED: "error", Verdict.MISSING: "skipped", Verdict.INCONCLUSIVE: "skipped"}


def render_junit(judgement: Judgement) -> str:
    root = ET.Element("testsuites", name=wording.coverage(judgement))
    suite = ET.SubElement(root, "testsuite", name=printable(judgement.title))
    regressed = {case.name for case in judgement.regressions}
    for case in judgement.cases:
        name = printable(case.name)
        test = ET.SubElement(suite, "testcase", classname=name.partition("/")[0], name=name)
        if case.name in regressed:
            origin = [wording.cause_heading(case.origin), wording.beginning(case.origin)]
            commands = wording.commands(judgement, [case]).items()
            failure = ET.SubElement(test, "failure", message=_message(case, *origin))
            failure.text = "\n".join(printable(f"To {why}: {command}") for why, command in commands)
        elif element := "skipped" if case.skipped else _ELEMENTS.get(case.verdict):
            ET.SubElement(test, element, message=_message(case))
    for check in judgement.sick_checks:
        test = ET.SubElement(suite, "testcase", classname="health", name=PREFIX + check.name)
        message = " ".join([check.text, *check.explanation])
        ET.SubElement(test, "failure", message=printable(message))
    for number, problem in enumerate(judgement.problems, start=1):
        test = ET.SubElement(suite, "testcase", classname="run", name=f"problem {number}")
        ET.SubElement(test, "error", message=printable(problem))
    suite.set("tests", str(len(suite)))
    for total, element in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(total, str(len(suite.findall(f"testcase/{element}"))))
    ET.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ET.tostring(root, encoding="unicode")}\n'


def _message(case: CaseVerdict, *more: str) -> str:
    verdict = f"{case.verdict.value} {wording.change(case)}".strip()
    parts = [verdict, wording.before_and_after(case), case.detail, *more]
    return printable(". ".join(filter(None, parts)))
