"""README.md and docs/: the generated page and quoted output are current, and no link is dead."""

import re
import shlex
import subprocess
import sys
from functools import cache
from itertools import pairwise, takewhile
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from bench_program import BENCH, ROOT
from cumem import __version__
from cumem.cli import build_parser
from cumem.reader import read_run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links_of(page):
    inline = [child for token in tokens_of(page) for child in token.children or []]
    return [one.attrs[key] for one in inline for key in ("href", "src") if key in one.attrs]


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = [
        "".join(part.content for part in text.children)
        for opening, text in pairwise(tokens_of(page))
        if opening.type == "heading_open"
    ]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def is_dead(page, link):
    parts = urlsplit(link)
    if parts.scheme:
        return False
    target = page.parent / unquote(parts.path) if parts.path else page
    return not target.exists() or (
        parts.fragment != "" and parts.fragment not in anchors_of(target)
    )


@pytest.mark.skipif(not BENCH.exists(), reason="scripts/test builds the program")
def test_the_catalogue_is_current(tmp_path):
    script, fresh = "scripts/write_catalogue.py", tmp_path / "catalogue.md"
    subprocess.run([sys.executable, ROOT / script, BENCH, "-o", fresh], timeout=60, check=True)
    committed = (ROOT / "docs" / "catalogue.md").read_text(encoding="utf-8")
    assert committed == fresh.read_text(encoding="utf-8"), (
        f"docs/catalogue.md is stale. Rewrite it: python3 {script} {BENCH}"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_is_dead(page):
    assert [link for link in links_of(page) if is_dead(page, link)] == []


def test_a_missing_page_picture_or_heading_is_dead(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "## A `code_name`: 2 GiB?\n\n```sh\n# comment\n```\n\n"
        "| [a](#a-code_name-2-gib) | [b](page.md#comment) |\n|---|---|\n\n"
        "[c](page.md) [d](gone.md) ![e](gone.png)\n"
    )
    dead = [link for link in links_of(page) if is_dead(page, link)]
    assert dead == ["page.md#comment", "gone.md", "gone.png"]


def blocks_of(page):
    return [token.content for token in tokens_of(page) if token.type == "fence"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_shown_has_valid_options(page):
    lines = "".join(blocks_of(page)).replace("\\\n", "")
    for command in re.findall(r"^(?:\$ )?cumem ([a-z]+ .*)", lines, re.MULTILINE):
        words = shlex.split(command, comments=True)
        build_parser().parse_args(takewhile(lambda word: word not in {"--", "|", "||"}, words))


def quoted_commands():
    """Each block that shows a `cumem` command on a recorded run, and what it printed."""
    for page in PAGES:
        for block in blocks_of(page):
            if shown := re.fullmatch(r"\$ cumem (\w+ results/.*)\n((?s:.*))", block):
                yield pytest.param(*shown.groups(), id=f"{page.name}: {shown[1].split()[0]}")


@pytest.mark.parametrize(("command", "quoted"), list(quoted_commands()))
def test_quoted_output_is_what_the_command_prints(command, quoted, cumem, tmp_path, monkeypatch):
    (tmp_path / "results").symlink_to(ROOT / "results")
    monkeypatch.chdir(tmp_path)
    done = cumem(*shlex.split(command))
    assert done.code == 0
    printed = " ".join(done.out.split())
    for passage in quoted.split("...\n"):
        assert " ".join(passage.split()) in printed


def test_the_readme_lists_every_page():
    linked = {ROOT / urlsplit(link).path for link in links_of(PAGES[0])}
    assert set(PAGES[1:]) - linked == set()


def test_the_changelog_and_the_build_have_the_packages_version():
    changelog, build = ((ROOT / name).read_text() for name in ("CHANGELOG.md", "CMakeLists.txt"))
    assert re.findall(r"^## (\d\S*)", changelog, re.MULTILINE)[0] == __version__
    assert re.findall(r"project\(\w+ VERSION (\S+)", build) == [__version__]


def test_no_recorded_command_names_a_folder_of_its_machine():
    runs = map(read_run, ROOT.glob("results/**/*.json.gz"))
    commands = [run.context.values["cumem_command_line"] for run in runs]
    assert commands
    assert [command for command in commands if re.search(r"(^|[ =])/", command)] == []
