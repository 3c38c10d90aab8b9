"""Where the time goes, and which lines a sweep reached."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.operators.table import TWINS_FOLDER
from tests.output.html.test_browser import LOW_CONTRASTS, is_on_screen, set_theme
from tests.output.html.test_run_page import sound
from tilecalc.output.html.listing import list_source
from tilecalc.output.html.marks import Marker
from tilecalc.output.html.run.pipeline import draw_pipelines
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.timing.estimate import LineTime, time_text
from tilecalc.timing.tracks import Bar, Outline

UNEVEN = Path(__file__).with_name("uneven.cpp")
SOURCE = UNEVEN.read_text().splitlines()
LOAD, SLOW, QUICK, STORE = (at for at, text in enumerate(SOURCE, 1) if re.match(r" *(DataCopy|Abs)\(", text))


def run_uneven(cores=48):
    size = (cores - 1) * 3200
    return f"run '{UNEVEN}' --input {size}:fp32 --result {size}:fp32 --block-dim {cores}"


def key(page):
    """The number of calls of each line in the pipeline that is shown."""
    entries = re.findall(r"uneven.cpp:(\d+) \w+ × ([\d,]+)", page.inner_text("#pipeline .legend:visible"))
    return {int(line): int(calls.replace(",", "")) for line, calls in entries}


def test_the_pipeline_starts_with_the_busiest_core_and_follows_the_pick(opened):
    page = opened(run_uneven())
    assert page.inner_text("#pipeline > h3") == "Pipeline of core 47 (the busiest)"
    assert key(page) == {LOAD: 400, SLOW: 2000, QUICK: 1, STORE: 1}
    whole = page.locator("#pipeline .strips:visible").first
    row, store = (whole.locator(f"[data-pipe=MTE3] {part}") for part in ("svg", "path"))
    assert float(re.match(r"M([\d.]+)", store.get_attribute("d"))[1]) > 990 and row.is_visible()
    assert f"{SLOW} Abs" in whole.locator("[data-pipe=vector] .fit").all_text_contents()
    strokes = whole.locator("path").evaluate_all("all => all.map((path) => getComputedStyle(path).stroke)")
    assert len(set(strokes)) == len(strokes) >= 4
    page.get_by_role("radio", name="core 5", exact=True).check()
    assert page.inner_text("#pipeline > h3").strip() == "Pipeline of core 5"
    assert key(page) == {LOAD: 400, QUICK: 1, STORE: 1}
    page.select_option("#pipeline-core", "0")
    assert page.inner_text("#picked h3") == "Core 0" and "DataCopy" not in page.inner_text("#pipeline")
    page.get_by_role("radio", name="all").check()
    assert page.inner_text("#drawn-core") == "47"


def test_a_core_with_no_pipeline_of_its_own_says_so(opened):
    page = opened(run_uneven(100))
    page.fill("#any-core", "80")
    assert page.inner_text("#pipeline > h3").endswith("99 (the busiest; the page has no pipeline for core 80)")


def test_the_source_has_the_times_of_the_json(opened, cli):
    page = opened(run_uneven())
    sound(page.content())
    lines = json.loads(cli(*shlex.split(run_uneven()), "-f", "json").stdout)["estimate"]["lines"]
    assert page.locator("#source .line code").all_text_contents() == SOURCE
    assert lines[0]["line"] == SLOW
    for number in (LOAD, SLOW, STORE):
        longest = next(each for each in lines if each["line"] == number)
        shown = page.locator("#source .line").nth(number - 1).locator(".time").first.text_content()
        assert shown == f"{time_text(longest['microseconds'])} {longest['pipe']}"
    for scheme in ("light", "dark"):
        set_theme(page, scheme)
        assert page.evaluate(LOW_CONTRASTS) == []
    page.set_viewport_size({"width": 420, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
    # This line is cheap, and so is folded away.
    page.locator(f"#pipeline a:visible:text-is('uneven.cpp:{STORE}')").click()
    assert page.inner_text(".line:target .number") == str(STORE) and is_on_screen(page.locator(".line:target"))


def test_a_sweeps_source_shows_what_its_coverage_file_does(opened, tmp_path):
    flags = "--attr form=rounded_down --dtype float32 --max-elements 2000 --cases 12"
    page = opened(f"sweep '{TWINS_FOLDER}' {flags}", "--lcov", tmp_path / "lcov")
    sound(page.content())
    counts = re.findall(r"^DA:(\d+),(\d+)", (tmp_path / "lcov").read_text(), re.MULTILINE)
    for look, has_run in ((".reached", True), (".unreached", False)):
        expected = [line for line, count in counts if (count != "0") == has_run]
        assert expected and page.locator(f".line{look} .number").all_text_contents() == expected
    page.click("summary:has-text('With it')")
    page.click("article:has(h3:has-text('unaligned-copy')) .links a")
    assert "// rounded_down" in page.inner_text(".line:has(:target)")
    page.click("summary:has-text('With it')")
    page.click(".line :target")
    assert page.is_visible("article:target")
    assert "unaligned-copy" in page.inner_text("article:target h3")
    for scheme in ("light", "dark"):
        set_theme(page, scheme)
        assert page.evaluate(LOW_CONTRASTS) == []


def test_a_long_source_keeps_its_findings_and_costly_lines(tmp_path):
    file = tmp_path / "long.h"
    file.write_text("".join(f"call({number});\n" for number in range(1, 50_001)))
    findings = [Finding(Code.RACE, "", "", file=str(file), line=line) for line in (49_000, 60_000)]
    times = [LineTime(str(file), 700, 9, "vector"), LineTime(str(file), 900, 0.001, "scalar")]
    [listed] = list_source(Marker(findings), times, most_lines=100).files
    shown = {number: text for passage in listed.passages for number, text, _ in passage.lines}
    assert shown == {number: f"call({number});" for number in (*range(698, 703), *range(48_998, 49_003))}
    assert [number for passage in listed.passages for number in passage.numbers] == list(range(1, 50_001))


@pytest.mark.parametrize("lines", [2, 9, 40])
def test_the_costliest_lines_have_colours_of_their_own(lines):
    bars = tuple(Bar("vector", "Add", "a.h", line, line**2, line, 1) for line in range(1, lines + 1))
    # Plain arithmetic has a line in the estimate, but none in the pipeline.
    times = [LineTime("a.h", line, 99, "scalar") for line in (101, 102)]
    colours = draw_pipelines([Outline(0, 0, 2000, bars, 0, ())], times).colours
    costliest = [colours["a.h", line] for line in (101, 102, lines, lines - 1)]
    assert len(set(costliest)) == 4 and 7 not in costliest
