"""The pages of `run` and `sweep`. Reports that no operator of ours gives are built by hand."""

import json
import re
from dataclasses import replace
from html import unescape
from itertools import combinations
from math import prod
from pathlib import Path

import pytest

from tests.operators.table import SHAPES_FOLDER, TWINS_FOLDER
from tests.output.html.test_browser import rows_of, tip_at
from tilecalc.errors import Problem
from tilecalc.output.html import render_run_html, render_sweeps_html
from tilecalc.output.html.sweep import size_map
from tilecalc.output.sweep.operators import render_sweeps
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.operator_sweep import CaseRecord, OperatorSweep, OperatorSweeps, Verdict
from tilecalc.results.run_report import CoreShare, Ending, OutputWrites, RunReport, UbBuffer
from tilecalc.results.sweep import Failure, SweepOutcome
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import Tensor

HOSTILE = '<img src=x onerror=alert(1)><script>alert("&amp;")<!--{{ 7*7 }}\''


def report_of(shape=(8, 100), names=("y",), **fields):
    launch = Launch(shape=[8])
    outputs = tuple(Tensor(name, shape, "float32") for name in names)
    shares = (CoreShare(1, 1, 400, 400),) * 4
    return replace(RunReport("Op", Path("op"), launch, launch.chip(), outputs=outputs, shares=shares), **fields)


def failed_sweep(name, *findings, counts=(3, 3, 3, 3)):
    report = report_of(findings=findings)
    counted = zip(counts, findings, strict=False)
    faults = tuple(Failure(count, report, finding, True, f"tilecalc run {name}") for count, finding in counted)
    outcome = SweepOutcome(0, 10, max(counts), 10, frozenset(), frozenset(), {}, faults, ())
    return OperatorSweep(name, Path(name), Verdict.FAILED, outcome=outcome)


def sound(page):
    assert len(page.encode()) < 1_000_000
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(set(ids)) == len(ids)
    assert set(re.findall(r' (?:href|src)="([^"]*)"', page)) <= {f"#{each}" for each in ids}
    return page


def twin(form, shape):
    return f"run '{TWINS_FOLDER}' --attr form={form} --shape {shape}"


def gaps_in(name):
    """Four cores have two rows each, and write only the first."""
    finding = Finding(Code.UNCOVERED, "", "", 0, None, name, (100, 200), 400)
    return {
        "findings": (finding,),
        "written": {name: OutputWrites(tuple((200 * core, 200 * core + 100, core) for core in range(4)))},
    }


def test_every_gap_is_marked_in_the_list_member_that_has_it(shown):
    page = shown(sound(render_run_html(report_of(names=("y", "y"), **gaps_in("y[1]")))))
    first, second = page.locator(".output").all()
    assert first.locator(".mark").count() == 0 and "cores are not drawn" in first.inner_text()
    rects = [mark.get_attribute("data-rect") for mark in second.locator("> .panels .mark").all()]
    assert sorted(rects) == ["1 2 0 100", "3 4 0 100", "5 6 0 100", "7 8 0 100"]
    tip = tip_at(page, 0.105, 4.5 / 8, ".output + .output .plot")
    assert "y[1][410] at [4, 10]" in tip and "core 2 writes here" in tip
    page.mouse.down()
    page.mouse.up()
    assert page.locator("#picked > *").all_inner_texts()[::2] == ["Core 2", "writes y[1][400:500]"]


def test_each_core_shows_its_overlaps_and_its_overrun(opened):
    # Each core has two rows of 100, and writes 104 elements for each.
    page = opened(twin("padded_rows", "96x100"))
    marks = page.locator(".output > .panels .mark.core-overlap")
    rects = marks.evaluate_all("all => all.map((mark) => mark.dataset.rect)")
    assert sorted(rects) == sorted(f"{row} {row + 1} 0 4" for row in range(2, 96, 2))
    rows_in_panel = 96 // page.locator(".output > .panels .plot").count()
    assert rows_of(page, page.locator(".output > .panels .mark[data-rect='6 7 0 4']"), rows_in_panel)[0] == 6
    assert "On cores 0-47." in page.inner_text("article.core-overlap")
    assert page.locator(".chip b").count() == page.locator(".lane .core-overlap").count() == 48
    assert page.locator(".lane:has(.gm-write-oob) .core").all_inner_texts() == ["47"]
    page.get_by_role("radio", name="core 3,").check()
    told = page.locator("#picked p").all_inner_texts()
    assert told[1:3] == ["writes z[600:804]", "also written by another core: z[600:604], z[800:804]"]
    assert rows_of(page, page.locator(".output > .panels .outlined"), rows_in_panel)[0] == 8
    page.click("article.gm-write-oob [data-pick]")
    told = page.locator("#picked p").all_inner_texts()
    assert told[1:3] == ["writes z[9400:9604]", "outside the tensor: z[9600:9604]"]
    page.click("#picked a:has-text('gm-write-oob')")
    assert page.locator("article.gm-write-oob:target").count() == 1


def test_writes_in_too_many_pieces_are_told_by_their_reach(shown):
    written = {"y": OutputWrites(None, extents=((-8, 400, 0), (3, 808, 1)))}
    page = shown(render_run_html(report_of(written=written)))
    page.get_by_role("radio", name="core 0").check()
    told = ["writes in many pieces within y[-8:400]", "outside the tensor: within y[-8:0]"]
    assert page.locator("#picked p").all_inner_texts()[1:] == told


@pytest.mark.parametrize("element", [0, 350, 799])
def test_faults_at_one_element_each_show_their_badge(shown, element):
    codes = (Code.CORE_OVERLAP, Code.UNDEFINED_VALUE, Code.RACE, Code.WRONG_VALUE)
    findings = tuple(Finding(code, "", "", 0, None, "y", (element, element + 1)) for code in codes)
    page = shown(render_run_html(report_of(findings=findings)))
    for width in (1280, 420):
        page.set_viewport_size({"width": width, "height": 2000})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        boxes = [badge.bounding_box() for badge in page.locator(".output > .panels .mark .badge").all()]
        assert len(boxes) == 4 and all(0 <= box["x"] <= width - box["width"] for box in boxes)
        for one, other in combinations(boxes, 2):
            assert abs(one["x"] - other["x"]) >= one["width"] - 1 or abs(one["y"] - other["y"]) >= one["height"] - 1


def test_a_race_by_keyboard_alone(opened):
    page = opened(twin("unordered", 300000))
    assert page.inner_text("#verdict") == "FAILED"
    excerpts = page.locator("article.race").first.locator(".excerpt").all()
    assert len(excerpts) == 2
    for excerpt in excerpts:
        file, line = excerpt.locator("figcaption code").inner_text().rsplit(":", 1)
        source = Path(file).read_text().splitlines()[int(line) - 1]
        assert excerpt.locator(".named code").inner_text().strip() == source.strip()
    assert all(page.locator(f"[data-pipe={pipe}] path").count() for pipe in ("MTE2", "vector", "MTE3"))

    def tab_to(selector):
        for _ in range(120):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("#picker input")
    page.keyboard.press("ArrowRight")
    assert re.search(r"Core 0\s.*\swrites \w+\[0:", page.inner_text("#picked"), re.DOTALL)
    assert set(page.eval_on_selector_all("path[data-core]:not(.dimmed)", "all => all.map(p => p.dataset.core)")) == {
        "0"
    }
    tab_to("#line-times a")
    line = page.evaluate("document.activeElement.textContent").split(":")[1]
    page.keyboard.press("Enter")
    assert page.inner_text(".line:target .number") == line
    tab_to("#command button")
    page.set_viewport_size({"width": 420, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


@pytest.mark.parametrize("kind", ["run", "sweep"])
def test_users_text_stays_text(shown, tmp_path, kind):
    file = tmp_path / f"{HOSTILE}\n\udcff.h"
    file.write_bytes(f"// 中文\nCopy({HOSTILE}</script>); // \x1b[2J\u202e".encode() + b"\xff\n")
    finding = Finding(Code.RACE, HOSTILE, HOSTILE, 0, None, HOSTILE, (0, 1), file=str(file), line=2)
    finding = replace(finding, related=(str(tmp_path / "gone.h"), 7))
    if kind == "run":
        texts = dict.fromkeys(("operator", "printed", "values_text"), HOSTILE + "</script>")
        report = report_of(names=(HOSTILE + "</script>",), findings=(finding,), path=file, **texts)
        written = {HOSTILE + "</script>": OutputWrites(((0, 8, 0),))}
        buffers = (UbBuffer(HOSTILE, 1, 64),)
        html = render_run_html(replace(report, written=written, buffers=buffers, tiling={HOSTILE: 1}, block_dim=4))
    else:
        sweep = replace(failed_sweep(HOSTILE, finding), problems=(Problem(HOSTILE),))
        html = render_sweeps_html(OperatorSweeps([sweep, sweep], False, HOSTILE))
    page = shown(html)
    assert page.locator("img").count() == 0
    for line in (".excerpt .named code", ".line.named code"):
        assert page.locator(line).first.text_content() == f"Copy({HOSTILE}</script>); // \\x1b[2J\\u202e\ufffd"
    places = page.locator("figcaption code").all_inner_texts()
    assert places[:2] == [f"{tmp_path}/{HOSTILE}\\n\\udcff.h:2", f"{tmp_path}/gone.h:7"]


@pytest.mark.parametrize("ending", [ending for ending in Ending if ending is not Ending.JUDGED])
def test_a_run_that_was_not_judged_never_shows_ok(ending):
    page = sound(render_run_html(report_of(ending=ending, reason="Give --data.", shares=())))
    assert "<title>NOT JUDGED" in page and "Give --data." in page and 'class="plot' not in page


@pytest.mark.parametrize("shape", [(), (0, 4), (2**40,), (4096, 2**20), (2**20, 3)])
def test_extreme_runs_give_sound_pages(shape):
    size = prod(shape)
    piece = max(size // 4096, 1)
    writes = tuple((start, start + piece, start // piece % 300) for start in range(0, size, piece)[:4096])
    outside = Finding(Code.GM_WRITE_OOB, "", "", 299, None, "y", (size, size + 2**33))
    shares = (CoreShare(1, 1, 32, 32),) * 65535
    sound(render_run_html(report_of(shape, written={"y": OutputWrites(writes)}, findings=(outside,), shares=shares)))


def test_strict_fails_the_badge_of_a_run_with_a_warning():
    report = report_of(findings=(Finding(Code.ZERO_COPY, "", "", severity_override="warning"),))
    assert "<title>OK" in render_run_html(report) and "<title>FAILED" in render_run_html(report, strict=True)


def test_the_table_of_operators_leads_to_each_finding_by_keyboard(shown):
    races = [Finding(Code.RACE, "A race.", "", line=line) for line in (1, 2, 3)]
    sweeps = [
        OperatorSweep("Good", Path("good"), Verdict.OK),
        OperatorSweep("Broken", Path("broken"), Verdict.DOES_NOT_COMPILE, (Problem("No such name."),)),
        failed_sweep("Bad", Finding(Code.UNCOVERED, "A gap.", ""), *races),
    ]
    sweeps[2] = replace(sweeps[2], causes={sweeps[2].failures[0].finding: 1} | dict.fromkeys(races, 2))
    page = shown(sound(render_sweeps_html(OperatorSweeps(sweeps, False))))
    assert page.inner_text("h1") == "3 operators: 1 failed, 1 does not compile, 1 ok"
    assert page.locator("#operators th a").all_inner_texts() == ["Bad", "Broken", "Good"]
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert "A race." in page.inner_text(":target") and "tilecalc run Bad" in page.inner_text(":target")
    assert page.locator(".codes a").all_inner_texts() == ["? uncovered", "! race (3 places)"]
    assert page.locator("#operator-1 article:visible").count() == 2
    assert "No such name." in page.inner_text("#operator-2")
    assert "<title>PARTIAL" in render_sweeps_html(OperatorSweeps(sweeps[:2], False))


def test_the_worst_operator_and_its_commonest_fault_come_first(shown):
    rare, common = Finding(Code.UNCOVERED, "Rare.", ""), Finding(Code.WRONG_VALUE, "Common.", "")
    sweeps = [
        replace(failed_sweep("Add", rare, counts=[2]), path=Path("ops/math/add")),
        replace(failed_sweep("Add", rare, common, counts=[1, 9]), path=Path("ops/experimental/add")),
        *(OperatorSweep(name, Path("ops", name), Verdict.DOES_NOT_COMPILE, (Problem("The kernel."),)) for name in "ab"),
    ]
    swept = OperatorSweeps(sweeps, False)
    page = shown(sound(render_sweeps_html(swept)))
    assert page.inner_text("h1") == "4 operators: 2 failed, 2 do not compile"
    assert page.locator("#operators code").all_inner_texts() == ["experimental/add", "math/add", "a", "b"]
    assert page.locator("#operator-1 article > p:first-of-type").all_inner_texts() == ["Common.", "Rare."]
    assert page.inner_text("#operator-3 dl").split() == ["Problem", "The", "kernel."]
    assert re.findall(r"Add in (\S+)", render_sweeps(swept).plain) == ["ops/math/add", "ops/experimental/add"]


def test_a_cell_of_the_size_map_shows_its_gravest_case():
    cases = [
        CaseRecord("f", (), 4, None),
        CaseRecord("f", (), 7, None, 0, (Code.RACE,), True),
        CaseRecord("f", (), 1, "too slow"),
    ]
    assert size_map(cases) == {
        "f": [None, ("note", "1 element: 1 skipped"), None, ("error", "4 to 7 elements: 1 failed, 1 ok (race)")]
    }


@pytest.mark.parametrize(
    "flags",
    [
        ["--scheme", "coef", "--recipe", "guide", "--ub-blocks", 100, "--cores", 8],
        [TWINS_FOLDER, "--attr", "form=rounded_down", "--dtype", "float32", "--max-elements", 2000],
    ],
    ids=["scheme", "operator"],
)
def test_a_sweeps_page_has_the_commands_of_its_json(cli, flags):
    page, document = (cli("sweep", *flags, "--cases", 12, "-f", each) for each in ("html", "json"))
    failures = json.loads(document.stdout)["failures"]
    assert page.exit_code == 1 and failures and "<title>FAILED" in sound(page.stdout)
    assert all(f"<pre>{failure['command']}</pre>" in unescape(page.stdout) for failure in failures)


def test_run_writes_a_page_even_without_a_verdict(cli, tmp_path):
    path = tmp_path / "run.html"
    result = cli("run", TWINS_FOLDER, "--attr", "form=host_refuses", "--shape", 1000, "-o", path)
    assert result.exit_code == 2 and "<title>NOT JUDGED" in sound(path.read_text(encoding="utf-8"))


def test_a_faulty_case_past_the_limits_is_not_drawn_as_ok(cli):
    # Its host wraps the length at 32 bits.
    flags = ["--attr", "kind=wraps", "--dtype", "float32", "--max-elements", 2000, "--cases", 12]
    page = cli("sweep", SHAPES_FOLDER, *flags, "-f", "html").stdout
    passed = [int(each.replace(",", "")) for each in re.findall(r'class="ok" title="([\d,]+) element', page)]
    assert passed and max(passed) < 2**32
    assert re.search(r'title="[^"]*with a tolerated fault[^"]*size-limit', page)
