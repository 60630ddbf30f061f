"""The report's page, driven in headless Chromium."""

import base64
import io

import pytest
from matplotlib.image import imread

from browser import CHROMIUM, Browser, wait_for
from chart_runs import HOSTILE, link_row, sample, svg_texts
from cumem.cli import main
from documents import doctor_document, document, failed_row, write

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
CASE, TIME = (f"#table tbody td:nth-child({column})" for column in (1, 3))
UNFOLD = "document.querySelectorAll('.section').forEach((section) => (section.open = true))"
SECONDS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


def report(folder, *contents, note=""):
    inputs = [str(write(folder / f"{i}.json", content)) for i, content in enumerate(contents)]
    assert main(["report", *inputs, "-o", str(folder / "review.html"), "--note", note]) == 0
    return folder / "review.html"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("browser")) as started:
        yield started


@pytest.fixture(scope="module")
def sample_page(tmp_path_factory):
    return report(tmp_path_factory.mktemp("report"), sample())


@pytest.fixture
def page(browser, sample_page):
    browser.open(sample_page, 1366, 768)
    return browser


@pytest.fixture
def unfolded(page):
    page.evaluate(UNFOLD)
    return page


def test_it_opens_offline_with_overview_and_decision_on_the_first_screen(page, sample_page):
    fetched = {request["request"]["url"] for request in page.saw("Network.requestWillBeSent")}
    assert {url for url in fetched if not url.startswith("data:")} == {sample_page.as_uri()}
    assert page.saw("Runtime.exceptionThrown") + page.saw("Log.entryAdded") == []
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    for selector in (".decision", ".findings", ".trust", "[data-name=overview] img"):
        bottom = f"document.querySelector('#findings {selector}').getBoundingClientRect().bottom"
        assert 0 < page.evaluate(bottom) <= 768
    assert page.evaluate("[...document.images].filter((i) => i.checkVisibility()).length") == 1
    (decision,) = page.texts(".decision")
    assert page.evaluate("document.body.innerText").count(decision[:-1]) == 1
    names = page.evaluate("[...document.querySelectorAll('figure')].map((f) => f.dataset.name)")
    assert {"vector_add_ranked", "lifecycle", "stall", "footprint", "file_load"} <= set(names)


def test_a_heading_or_a_link_unfolds_its_section(page):
    def is_shown(selector):
        return page.evaluate(f"document.querySelector('{selector}').checkVisibility()")

    assert (is_shown("#machine"), is_shown("#table")) == (False, False)
    page.click(".trust a")
    page.click("details:has(> #cases) > summary")
    assert (is_shown("#machine"), is_shown("#table")) == (True, True)


def test_what_a_slide_leaves_out_stands_under_it(unfolded):
    (caption,) = unfolded.texts("[data-name=vector_add_ranked] figcaption")
    assert "pageableMemoryAccess" in caption


@pytest.mark.usefixtures("unfolded")
def test_sorting_is_by_value_with_empty_cells_last(page):
    for descending in (False, True):
        page.click("#table th:nth-child(3) button")
        cells = page.texts(TIME)
        filled = list(filter(None, cells))
        seconds = [float(cell.split()[0]) * SECONDS[cell.split()[1]] for cell in filled]
        assert seconds == sorted(seconds, reverse=descending)
        assert cells[: len(filled)] == filled != cells
    page.click("#table th:nth-child(1) button")
    assert page.texts(CASE)[0].startswith("cpu_copy/")


@pytest.mark.usefixtures("unfolded")
def test_filtering_by_words_and_status(page):
    total = len(page.texts(CASE))
    page.click("#filter")
    page.call("Input.insertText", text="PAGEABLE vector_add 4kib")
    names = [f"vector_add/pageable/{route}/size:4KiB" for route in ("copy", "staged", "zero_copy")]
    assert page.texts(CASE) == names
    page.evaluate("document.getElementById('status').focus()")
    page.call("Input.dispatchKeyEvent", type="char", text="s")
    assert page.texts(CASE) == names[2:]
    assert page.texts("#count") == [f"1 of {total} cases"]
    assert page.texts("#table tbody td:last-child") == ["the device's pageableMemoryAccess is 0"]


@pytest.mark.usefixtures("unfolded")
def test_a_chart_is_saved_as_svg_and_png(page):
    def save(suffix):
        page.click(f"[data-name=vector_add_ranked] [data-save={suffix}]")
        path = page.downloads / f"vector_add_ranked.{suffix}"
        return wait_for(lambda: path.exists() and path.read_bytes())

    assert "74.5" in svg_texts(save("svg"))
    image = imread(io.BytesIO(save("png")))
    assert image.shape[:2] == (1080, 1920)
    assert 0.05 < (image[..., :3].min(axis=2) < 0.9).mean() < 0.7  # ink, on white


@pytest.mark.usefixtures("unfolded")
def test_it_prints_the_whole_table_without_its_controls(page):
    assert base64.b64decode(page.call("Page.printToPDF", pageRanges="1")["data"])[:4] == b"%PDF"
    hidden = (
        "{ const box = document.querySelector('.scroll'); box.scrollHeight - box.clientHeight }"
    )
    assert page.evaluate(hidden) > 0
    page.call("Emulation.setEmulatedMedia", media="print")
    try:
        assert page.evaluate(hidden) == 0
        assert page.texts(".save") == []
    finally:
        page.call("Emulation.setEmulatedMedia", media="")


def hostile_catalogue(case):
    family, memory, route, *_ = case["name"].split("/")
    words = dict.fromkeys(("title", "summary", "topic", "recipe"), HOSTILE)
    names = {"families": family, "memories": memory, "strategies": f"{memory}/{route}"}
    return {table: [{"name": name, **words}] for table, name in names.items()}


def test_hostile_text_stays_text_with_runs_side_by_side(browser, tmp_path):
    context = {"cumem_gpu_name": HOSTILE, "cumem_command_line": HOSTILE, HOSTILE: HOSTILE}
    rows = [link_row('"><i id=own>/<i>/r', 1), failed_row(HOSTILE, HOSTILE)]
    doctor = doctor_document(HOSTILE, True, name=HOSTILE, **context)
    doctor["doctor"][0].update(dict.fromkeys(("question", "answer", "why", "advice"), HOSTILE))
    hostile = document(rows, **context) | {"cumem_catalogue": hostile_catalogue(rows[0])}
    other = document(rows, cumem_gpu_name="plain")
    browser.open(report(tmp_path, hostile, doctor, other, note=HOSTILE))
    browser.evaluate(UNFOLD)
    assert browser.evaluate("[window.hacked, document.scripts.length]") == [None, 1]
    assert browser.evaluate("document.querySelectorAll('i, [onerror]').length") == 0
    assert browser.saw("Log.entryAdded") == []  # nothing for the page's policy to block
    shown = HOSTILE.replace("\x1b", "\\x1b")
    for selector in (
        ".note",
        "#table td",
        "#machine pre",
        "#doctor h3",
        "#machine .differs td",
        "#names summary",
    ):
        assert shown in browser.texts(selector)
    runs = "[...document.querySelectorAll('#findings article')]"
    first, second = browser.evaluate(f"{runs}.map((run) => [run.offsetTop, run.offsetLeft])")
    assert first[0] == second[0]
    assert first[1] < second[1]
