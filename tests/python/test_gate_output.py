import json
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree as ET

import pytest

from cumem.gate.trend import page as trend_page
from documents import failed_row
from gate_nights import ENVIRONMENT, Lab

MARKUP = "x</script><img src=y>|[z](u)\x1b[2J\n#"


@pytest.fixture
def regressed(lab, tmp_path):
    """A night with every output written, after a driver upgrade."""
    lab.pass_nights({"a": 1, "b": 1, MARKUP: 1})
    lab.context["cumem_driver_version"] = "580"
    night = lab.runs({"a": 1.2, "b": 1, MARKUP: 2}, [failed_row("c", "wrong")])
    options = [f"--{kind}={tmp_path / 'out' / kind}" for kind in ("markdown", "junit", "html")]
    return lab.track(night, *options)


def test_the_terminal_summary_groups_by_cause_worst_first(regressed):
    lines = regressed.out.splitlines()
    assert lines[0].startswith("Judged 3 of 4 cases against 8 nights")
    assert lines[1] == "REGRESSION: 2 slower, 1 failed, 1 same"
    assert lines[3] == "Likely cause: driver 570 -> 580"
    assert "\\x1b[2J\\n#" in lines[4]
    assert lines[5].split()[2] == "a"


def test_a_long_group_is_cut_short(lab, cumem):
    old, new = (lab.runs({f"case{n}": time for n in range(100)}) for time in (1, 2))
    assert cumem("compare", old, new).out.splitlines()[16] == "  and 88 more slower"


@pytest.mark.usefixtures("regressed")
def test_markdown_keeps_names_as_text(tmp_path):
    text = (tmp_path / "out/markdown").read_text()
    assert text.startswith("## Judged 3 of 4 cases against 8 nights")
    assert all(line.startswith("    ") for line in text.splitlines() if "<img" in line)
    assert r"| x&lt;/script&gt;&lt;img src=y&gt;\|\[z\](u)\\x1b\[2J\\n\# | slower |" in text


@pytest.mark.usefixtures("regressed")
def test_junit(tmp_path):
    suite = ET.parse(tmp_path / "out/junit").find("testsuite")
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == ["4", "2", "1"]
    assert "driver 570 -> 580" in suite.find("testcase[@name='a']/failure").get("message")


@pytest.mark.usefixtures("regressed")
def test_the_page_is_self_contained_and_keeps_names_as_text(tmp_path):
    page = (tmp_path / "out/html").read_text()
    assert page.count("<script") == page.count("</script>") == 2
    assert "<img" not in page
    assert "<link" not in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.usefixtures("regressed")
def test_a_browser_draws_bands_and_markers(lab, cumem, tmp_path):
    lab.accept("a")
    page = tmp_path / "page.html"
    assert cumem("trend", "--history", lab.history, "-o", page).code == 0
    options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command = ["chromium", *options, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=90).stdout
    drawn = {
        kind: dom.count(f'class="{kind}"') for kind in ("band", "upgrade", "alarm", "accepted")
    }
    assert drawn == {"band": 3, "upgrade": 3, "alarm": 2, "accepted": 1}


def test_the_page_names_the_machine_that_lags_its_twins(tmp_path, cumem):
    for host, gpu, time in [("n1", "A", 1), ("n2", "A", 1), ("n3", "A", 1.3), ("n4", "B", 5)]:
        lab = Lab(tmp_path, cumem, host=host)
        lab.context["cumem_gpu_name"] = gpu
        lab.pass_nights({"a": time, "b": 1, "c": 1}, nights=2)
    cumem("trend", "--history", lab.history, "-o", tmp_path / "page.html")
    rows = (tmp_path / "page.html").read_text().split("</table>")[0].split("<tr>")[2:]
    assert ["lags in 1 case" in row for row in rows] == [False, False, True, False]
    assert "no twin" in rows[3]


@pytest.mark.parametrize(("time", "code"), [(1, 4), (2, 1)])
def test_an_output_that_cannot_be_written_stops_no_other(lab, tmp_path, time, code):
    lab.night({"a": 1})
    junit = tmp_path / "j.xml"
    finished = lab.track(lab.runs({"a": time}), "--markdown=/dev/full", "--junit", junit)
    assert finished.code == code
    assert "/dev/full" in finished.err
    assert ET.parse(junit).find("testsuite").get("tests") == "1"


@pytest.mark.parametrize(("time", "code"), [(1, 0), (2, 1)])
def test_a_closed_pipe_changes_no_verdict_and_stops_no_output(lab, tmp_path, time, code):
    runs, junit = [lab.runs({"a": 1}), lab.runs({"a": time})], tmp_path / "j.xml"
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "cumem", "compare", *runs, "--junit", junit]
    done = subprocess.run(command, stdout=writing, stderr=writing, env=ENVIRONMENT, check=False)
    os.close(writing)
    assert (done.returncode, junit.exists()) == (code, True)


def test_a_slowdown_that_is_short_of_proof_is_shown_and_passes(lab, cumem):
    finished = cumem("compare", *(lab.runs({"a": time}, count=1) for time in (1, 1.2)))
    assert finished.code == 0
    heading, row = finished.out.splitlines()[3:5]
    assert (heading, row.split()[::2][:2]) == ("Worth a look", ["inconclusive", "a"])


def test_a_large_fleet_charts_its_worst_cases_and_one_machine_all(tmp_path, cumem, monkeypatch):
    for host in ("n1", "n2"):
        lab = Lab(tmp_path, cumem, host=host)
        lab.night(dict.fromkeys("abcd", 1))
        lab.night(dict.fromkeys("abc", 1) | {"d": 2})
    monkeypatch.setattr(trend_page, "_MOST_POINTS", 8)

    def charts(*options):
        page = tmp_path / "page.html"
        assert cumem("trend", "--history", lab.history, "-o", page, *options).code == 0
        data = json.loads(re.search('application/json">(.*)</script>', page.read_text())[1])
        return [[case["name"] for case in machine["cases"]] for machine in data]

    assert [(len(names), names[0]) for names in charts()] == [(2, "d")] * 2
    assert list(map(sorted, charts("--machine=n2"))) == [list("abcd")]
    assert cumem("trend", "--history", lab.history, "-o", tmp_path / "x", "--machine=n3").code == 2
