"""The HTML report in headless Chromium."""

import json
import re
import shutil

import pytest

sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

GOOD = "--shape 32x8 --bcast 32x1 --cores 8"
# The guide gives each core 4 rows, and the last row to none.
LOST_ROW = "--shape 33x8 --bcast 33x1 --cores 8 --recipe guide --ub-blocks 100"
# Each core has 8 rows and writes 9.
OVERLAPS = "--shape 64x256 --bcast 64x1 --cores 8 --recipe guide --ub-blocks 100"
HUGE = "--input 16384x1x8192 --input 8192x8192"


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def opened(browser, cli, tmp_path):
    """Opens a plan's page. The page must ask for no other file and raise no error."""
    page, path = browser.new_page(), tmp_path / "plan.html"
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.message))
    page.on("console", lambda message: errors.append(message.text))

    def open_plan(flags, *more):
        cli("plan", *flags.split(), *more, "-o", path)
        page.goto(path.as_uri())
        return page

    yield open_plan
    page.close()
    assert (requests, errors) == ([path.as_uri()], [])


def tip_at(page, across, down):
    """The hover text at a fraction of the tensor's width and height."""
    box = page.locator(".plot").first.bounding_box()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
    return page.locator("#tip").inner_text()


def rows_of(page, mark, rows):
    plot, box = page.locator(".plot").first.bounding_box(), mark.bounding_box()
    return [round((y - plot["y"]) / plot["height"] * rows) for y in (box["y"], box["y"] + box["height"])]


def test_a_good_plan_shows_every_part_and_no_mark(opened):
    page = opened(GOOD)
    assert page.inner_text("#verdict") == "OK"
    assert all(page.is_visible(f"#{part}") for part in ("tensor", "steps", "ub", "vector", "struct"))
    assert page.locator(".mark").count() == 0
    fills = page.eval_on_selector_all(".plot path[data-tip]", "paths => paths.map(p => getComputedStyle(p).fill)")
    assert len(fills) == 16
    assert all(first != second for first, second in zip(fills, fills[2:], strict=False))
    assert re.search(r"xLen\s+256", page.inner_text("#struct"))


def test_hovering_gives_the_core_step_and_range(opened):
    tip = tip_at(opened(GOOD), 3.5 / 8, 22.5 / 32)
    assert "core 5, step 1 writes out[176:192]" in tip
    assert "out[179] at [22, 3]" in tip


def test_a_gap_is_marked_where_it_is_and_linked_both_ways(opened):
    page = opened(LOST_ROW)
    assert page.inner_text("#verdict") == "FAILED"
    mark = page.locator(".mark.uncovered")
    assert rows_of(page, mark, 33) == [32, 33]
    mark.click()
    assert "No core writes out[256:264]" in page.inner_text(":target")
    page.click(":target a:text('tensor')")
    assert page.locator(".mark.uncovered:target").count() == 1


def test_every_overlap_and_the_overrun_are_marked(opened):
    page = opened(OVERLAPS)
    marked = [rows_of(page, mark, 64) for mark in page.locator(".mark.core-overlap").all()]
    assert sorted(marked) == [[row, row + 1] for row in range(8, 64, 8)]
    page.click(".overrun.gm-write-oob")
    assert "gm-write-oob" in page.inner_text(":target")


def test_hovering_over_a_huge_plan_names_the_step_that_trace_lists(opened, cli):
    flags = "--input 300x1x3000 --input 700x3000 --cores 40"
    page = opened(flags)
    for place in [(0.03, 0.02), (0.5, 0.47), (0.98, 0.99)]:
        tip = tip_at(page, *place)
        element, core, step = map(int, re.search(r"pointer: out\[(\d+)\].*\n\s*core (\d+), step (\d+)", tip).groups())
        copies = map(json.loads, cli("trace", *flags.split(), "--core", core, "-f", "jsonl").stdout.splitlines())
        [store] = [copy for copy in copies if (copy["step"], copy["operand"]) == (step, "out")]
        burst, column = divmod(element - store["offset"], store["stride"])
        assert burst in range(store["bursts"]) and column < store["length"]


@pytest.mark.parametrize("flags", [GOOD, OVERLAPS, HUGE], ids=["good", "faulty", "huge"])
def test_nothing_sticks_out_of_a_narrow_window(opened, flags):
    page = opened(flags)
    page.set_viewport_size({"width": 420, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_a_chips_name_stays_text(opened, tmp_path):
    name = "</title><u id=made>&amp;{{7*7}}"
    platform = tmp_path / "chip.ini"
    platform.write_text(
        f"[version]\nSoC_version={name}\nNpuArch=2002\n[SoCInfo]\nai_core_cnt=8\n[AICoreSpec]\nub_size=65536\n"
    )
    page = opened("--shape 4096 --dtype bf16 --scheme former-tail --platform", platform)
    assert name in page.inner_text("h1")
    assert name in page.inner_text("#findings")
    assert page.locator("#made").count() == 0
