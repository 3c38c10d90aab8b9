"""The page of a plan in a browser."""

import io
import json
import re
import shlex
from collections import Counter

import numpy as np
import pytest

pytestmark = pytest.mark.slow

GOOD = "plan --shape 32x8 --bcast 32x1 --cores 8"
# The guide gives each core 4 rows, and the last row to none.
LOST_ROW = "plan --shape 33x8 --bcast 33x1 --cores 8 --recipe guide --ub-blocks 100"
# Each core has 8 rows and writes 9; or has 2,048 and writes 2,049.
OVERLAPS = "plan --shape 64x256 --bcast 64x1 --cores 8 --recipe guide --ub-blocks 100"
LONG_OVERLAPS = "plan --shape 16384x256 --bcast 16384x1 --cores 8 --recipe guide --ub-blocks 100 --replay off"
HUGE = "plan --input 16384x1x8192 --input 8192x8192"
PLANES = "plan --shape 1024x1024x4096 --bcast 1024x1x4096"
# One step per core too few: the last 430 rows lack their second half.
LOST_BOXES = (
    "verify --shape 1024x1024x4096 --bcast 1024x1x4096 --scheme strided --block-dim 48 --tiling "
    "rank=3,inputCount=2,stepsPerCore=4863,dims=[1024,1024,4096],tile=[1,9,2048],order=[0,2,1],broadcastMask=[0,2]"
)
LOST_END = "verify --shape 1000003 --scheme block-factor --tiling 999936,124992,15624 --block-dim 8"


def point(plot, across, down):
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def tip_at(page, across, down, place=".plot"):
    """The hover text at a fraction of a picture's width and height."""
    page.mouse.move(*point(page.locator(place).first, across, down))
    return page.locator("#tip").inner_text()


def rows_of(page, mark, rows):
    plot, box = page.locator(".plot").first.bounding_box(), mark.bounding_box()
    return [round((y - plot["y"]) / plot["height"] * rows) for y in (box["y"], box["y"] + box["height"])]


def pixels(locator):
    image = pytest.importorskip("PIL.Image", reason="pillow is not installed")
    return np.asarray(image.open(io.BytesIO(locator.screenshot())).convert("RGB"))


def colour(page, name):
    return tuple(bytes.fromhex(page.evaluate(f"getComputedStyle(document.body).getPropertyValue('--{name}')")[1:]))


def is_firefox(page):
    return page.context.browser.browser_type.name == "firefox"


def set_theme(page, scheme):
    if not is_firefox(page):
        page.emulate_media(color_scheme=scheme)
    elif scheme == "dark":
        # Firefox cannot be told to prefer a theme.
        page.evaluate("[...document.styleSheets[0].cssRules].find((rule) => /dark/.test(rule.media)).media = 'all'")


def is_on_screen(locator):
    box = locator.bounding_box()
    return box["y"] > -1 and box["y"] + box["height"] < locator.page.viewport_size["height"] + 1


def listed_steps(page):
    return [" ".join(row.split()) for row in page.locator("#step-list li").all_inner_texts()]


def test_a_good_plan_shows_every_part_and_no_mark(opened):
    page = opened(GOOD)
    assert page.inner_text("#verdict") == "OK"
    assert all(page.is_visible(f"#{part}") for part in ("tensor", "operands", "steps", "ub", "vector", "struct"))
    assert page.locator(".mark").count() == 0
    assert re.search(r"xLen\s+256", page.inner_text("#struct"))
    tip = tip_at(page, 3.5 / 8, 22.5 / 32)
    assert "core 5, step 1 writes out[176:192]" in tip
    assert "out[179] at [22, 3]" in tip


@pytest.mark.parametrize(
    ("command", "scheme"),
    [(PLANES, "light"), ("plan --shape 512x512x4096 --bcast 512x1x4096", "dark"), (LOST_BOXES, "light")],
    ids=["1024", "512", "faulty"],
)
def test_every_core_is_drawn_in_its_colour_and_labelled(opened, command, scheme):
    page = opened(command)
    set_theme(page, scheme)
    # The cores lie one below the other, with shares that are all but equal.
    column = np.concatenate([pixels(plot)[:384, 20] for plot in page.locator("#tensor > .panels .plot").all()])
    for core, band in enumerate(np.array_split(column, 48)):
        counts = Counter(map(tuple, band.tolist()))
        assert counts[colour(page, f"c{core % 8}")] >= 0.6 * len(band), core
    assert page.locator("#tensor > .panels .label").all_text_contents() == [f"core {core}" for core in range(48)]


def test_tiles_too_thin_for_borders_keep_their_colour(opened):
    page = opened("plan --shape 1100x8 --bcast 1x8 --cores 8 --scheme coef --buffer-num 1 --in-place")
    drawn = np.concatenate([pixels(plot).reshape(-1, 3) for plot in page.locator("#tensor > .panels .plot").all()])
    assert (drawn.max(axis=1) < 175).mean() < 0.05


@pytest.mark.parametrize("way", ["mouse", "touch", "button"])
def test_picking_a_core_lights_up_its_part_and_lists_its_steps(opened, way):
    page = opened(GOOD)
    if way == "touch" and is_firefox(page):
        pytest.skip("Playwright sends no touches to a stock Firefox")
    plot = page.locator(".plot")
    before = pixels(plot)
    if way == "button":
        button = page.get_by_role("radio", name="core 5")
        (button.click if is_firefox(page) else button.tap)()
    else:
        (page.mouse.click if way == "mouse" else page.touchscreen.tap)(*point(plot, 0.9, 20.5 / 32))
    page.mouse.move(0, 0)
    middles = [(48 * core + 12, 30) for core in range(8)]
    after = pixels(plot)
    assert [core for core, at in enumerate(middles) if (after[at] == before[at]).all()] == [5]
    assert listed_steps(page) == [
        "step 0 load in0[160:176] load in1[20:22] store out[160:176]",
        "step 1 load in0[176:192] load in1[22:24] store out[176:192]",
    ]
    page.get_by_role("radio", name="all").click()
    assert not page.is_visible("#picked") and page.locator(".dimmed, .outlined").count() == 0


@pytest.mark.parametrize(
    "flags",
    [
        "--input 5x1x3000 --input 70x3000 --input 5x70x1 --op custom --cores 3 --ub 40KiB",
        "--shape 333x24 --bcast 333x1 --cores 3 --recipe guide --ub-blocks 20",
        "--shape 100003 --scheme big-small --cores 3 --ub 16KiB",
    ],
    ids=["strided", "coef", "flat"],
)
def test_the_listed_steps_are_those_that_trace_lists(opened, cli, flags):
    page = opened(f"plan {flags}")
    page.get_by_role("radio", name="core 2").check()
    traced = list(map(json.loads, cli("trace", *flags.split(), "--core", 2, "-f", "jsonl").stdout.splitlines()))
    rows = []
    while len(rows) <= traced[-1]["step"]:
        rows += listed_steps(page)
        page.get_by_role("button", name="Later").click()
    copy = r"(load|store) (\w+)\[(\d+):(\d+)\](?: and ([\d,]+) more)?"
    assert [
        (step, name, int(start), int(stop) - int(start), int(more.replace(",", "") or 0) + 1)
        for step, row in enumerate(rows)
        for _, name, start, stop, more in re.findall(copy, row)
    ] == [(each["step"], each["operand"], each["offset"], each["length"], each["bursts"]) for each in traced]
    assert any("keep" in row for row in rows) == ("custom" in flags)


def test_the_keyboard_alone_reaches_any_step_a_finding_and_the_struct(opened):
    page = opened(LOST_BOXES)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def tab_to(selector, key="Tab"):
        for _ in range(30):
            page.keyboard.press(key)
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        raise AssertionError(f"Tab does not reach {selector}")

    tab_to("#findings [data-pick]")
    page.keyboard.press("Enter")
    assert "Core 47" in page.inner_text("#picked") and "880,640 elements" in page.inner_text("#picked")
    assert page.inner_text("#step-list .current .number") == "step 4749"
    tab_to("#picker input", "Shift+Tab")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#picked h3") == "Core 0 runs 4,863 steps"
    tab_to("#step")
    # Step 228 begins the second plane, and so loads in1's second row. The next step keeps it.
    page.keyboard.type("228")
    assert "load in1[4096:6144] store out[4194304:4196352] and 8 more" in listed_steps(page)[4]
    page.keyboard.press("ArrowDown")
    assert "keep in1[4096:6144]" in page.inner_text("#step-list .current")
    page.keyboard.type("99")
    assert page.get_attribute("#step", "aria-invalid") == "true"
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    assert page.input_value("#step") == "4862"
    tab_to("#as-flags button")
    page.keyboard.press("Enter")
    page.wait_for_selector("text=Copied")
    assert "stepsPerCore=4863" in page.evaluate("navigator.clipboard.readText()")


def test_any_core_and_step_of_a_vast_launch_can_be_reached(opened):
    page = opened(
        f"verify --shape {2**61} --dtype int8 --op custom --scheme block-factor --field-type int64 --tiling",
        f"{2**61},{2**51},32",
        "--block-dim",
        1024,
    )
    page.fill("#any-core", "1023")
    page.fill("#step", f"{2**46 - 1:,}")
    assert listed_steps(page)[-1].endswith(f"store out[{2**61 - 32}:{2**61}]")


def test_the_inputs_are_listed_with_their_traffic(opened):
    page = opened("plan --input 4x64:fp32 --input 64:fp32 --scheme coef --cores 2")
    # The kernel loads the row again for each of the four rows, in two halves.
    assert [row.split() for row in page.locator("#operands tr").all_inner_texts()[1:]] == [
        ["in0", "4x64", "float32", "none", "8", "1,024", "1.00"],
        ["in1", "64", "float32", "0", "8", "1,024", "4.00"],
        ["out", "4x64", "float32", "none", "8", "1,024", "1.00"],
    ]


def test_a_gap_is_marked_where_it_is_and_linked_both_ways(opened):
    page = opened(LOST_ROW)
    assert page.inner_text("#verdict") == "FAILED"
    mark = page.locator(".mark.uncovered").first
    assert rows_of(page, mark, 33) == [32, 33]
    mark.click()
    assert "No core writes out[256:264]" in page.inner_text(":target")
    page.click(":target a:text('tensor')")
    assert page.locator(".mark.uncovered:target").count() == 1


def test_every_overlap_is_marked_and_counted_on_each_core(opened):
    page = opened(OVERLAPS)
    marked = [rows_of(page, mark, 64) for mark in page.locator("#tensor > .panels .mark.core-overlap").all()]
    assert sorted(marked) == [[row, row + 1] for row in range(8, 64, 8)]
    counts = page.locator(".lane li:has(.core-overlap)").all_inner_texts()
    assert [text.split()[2] for text in counts] == ["256", *["512"] * 6, "256"]
    assert page.locator(".lane .recomputed").count() == 8
    page.click(".overrun.gm-write-oob")
    assert "gm-write-oob" in page.inner_text(":target")


def test_all_of_a_fault_is_marked_in_a_huge_output(opened):
    page = opened(LOST_BOXES)
    assert "880,640 elements, on core 47" in page.inner_text("#findings")
    for picture in ("#tensor > .panels", "figure:has-text('all of uncovered')"):
        assert page.get_attribute(f"{picture} .mark", "data-rect") == f"{2**20 - 430} {2**20} 2048 4096"


@pytest.mark.parametrize(
    ("command", "code", "elements"),
    [(LONG_OVERLAPS, "gm-write-oob", "256 elements in out[4194304:4194560]"), (LOST_END, "uncovered", "67 elements")],
    ids=["past the end", "few of many"],
)
def test_a_close_up_shows_its_fault_at_its_true_size(opened, command, code, elements):
    mark = opened(command).locator(f"figure:has(h3:has-text('{code}')) .mark.{code}")
    assert elements in mark.get_attribute("aria-label")
    assert min(mark.bounding_box()["width"], mark.bounding_box()["height"]) >= 15


def test_hovering_over_an_overlap_of_a_large_plan_names_both_steps(opened):
    page = opened(LONG_OVERLAPS)
    # The mark is one row, drawn as tall as 256.
    for down in (0.2, 0.8):
        tip = tip_at(page, 0.5, down, "#tensor > .panels .mark.core-overlap[data-rect^='4096 ']")
        assert re.findall(r"core (\d+), step (\d+)", tip) == [("1", "682"), ("2", "0")]


def test_hovering_over_a_huge_plan_names_the_step_that_trace_lists(opened, cli):
    flags = "--input 300x1x3000 --input 700x3000 --cores 40"
    page = opened(f"plan {flags}")
    for place in [(0.03, 0.02), (0.5, 0.47), (0.98, 0.99)]:
        tip = tip_at(page, *place)
        element, core, step = map(int, re.search(r"out\[(\d+)\].*\n\s*core (\d+), step (\d+)", tip).groups())
        copies = map(json.loads, cli("trace", *flags.split(), "--core", core, "-f", "jsonl").stdout.splitlines())
        [store] = [copy for copy in copies if (copy["step"], copy["operand"]) == (step, "out")]
        burst, column = divmod(element - store["offset"], store["stride"])
        assert burst in range(store["bursts"]) and column < store["length"]


def test_the_struct_and_the_command_can_be_used_as_they_stand(opened, cli):
    page = opened(PLANES)
    case = PLANES.split()[1:]
    verified = cli("verify", *case, *shlex.split(page.inner_text("#as-flags pre")), "-f", "json")
    assert verified.exit_code == 0
    assert json.loads(verified.stdout)["tiling"] == json.loads(cli("plan", *case, "-f", "json").stdout)["tiling"]
    assert page.text_content("#as-c pre") == cli("plan", *case, "-f", "c").stdout
    assert page.inner_text("#command pre") == f"tilecalc {PLANES}"


CUT_WORDS = """() => [...document.querySelectorAll(".fit > span, .axis > span")].filter((word) => {
    const [own, room] = [word, word.parentNode].map((each) => each.getBoundingClientRect());
    return own.top < room.bottom - 1 && (own.left < room.left - 3 || own.right > room.right + 3);
}).map((word) => word.textContent)"""


@pytest.mark.parametrize("command", [GOOD, OVERLAPS, HUGE, PLANES], ids=["good", "faulty", "huge", "planes"])
def test_a_narrow_window_cuts_nothing_off(opened, command):
    page = opened(command)
    page.set_viewport_size({"width": 420, "height": 800})
    page.get_by_role("radio", name="core 1").first.check()
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
    assert page.evaluate(CUT_WORDS) == []


def test_no_border_strikes_through_a_label(opened):
    page = opened(GOOD)
    # A border between two tiles runs through the middle of each core. The space in "core 3" has only the colour.
    label = pixels(page.locator(".label[data-core='3'] .fit > span"))
    space = label[1:-1, round(label.shape[1] * 0.725)]
    assert set(map(tuple, space.tolist())) == {colour(page, "c3")}


def test_a_chips_name_and_the_command_stay_text(opened, tmp_path):
    name = "</title><u id=made>&amp;{{7*7}}"
    platform = tmp_path / "<u id=made>.ini"
    platform.write_text(
        f"[version]\nSoC_version={name}\nNpuArch=2002\n[SoCInfo]\nai_core_cnt=8\n[AICoreSpec]\nub_size=65536\n"
    )
    page = opened("plan --shape 4096 --dtype bf16 --scheme former-tail --platform", platform)
    assert name in page.inner_text("h1")
    assert name in page.inner_text("#findings")
    assert f"'{platform}'" in page.inner_text("#command")
    assert page.locator("#made").count() == 0


@pytest.mark.parametrize("height", [800, 360])
def test_on_a_phone_a_findings_link_shows_its_step(opened, height):
    page = opened(LOST_BOXES)
    page.set_viewport_size({"width": 420, "height": height})
    for _ in range(2):
        page.click("#findings [data-pick]")
        assert page.inner_text("#step-list .current .number") == "step 4749"
        assert is_on_screen(page.locator("#step-list .current"))


def test_a_reload_keeps_the_step_that_was_paged_to(opened):
    page = opened(LOST_BOXES)
    page.click("#findings [data-pick]")
    page.click("#pager [data-move=first]")
    page.reload()
    assert page.inner_text("#step-list .current .number") == "step 0"


@pytest.mark.parametrize("way", ["from a link", "from another page", "reload"])
def test_the_picked_core_and_its_steps_agree_after_going_back(opened, way):
    page = opened(OVERLAPS)
    page.get_by_role("radio", name="core 5").check()
    steps = listed_steps(page)
    if way == "reload":
        page.reload()
    elif way == "from a link":
        page.locator(".overrun").first.click()
        page.get_by_role("radio", name="core 3").check()
        steps = listed_steps(page)
        page.evaluate("new Promise((done) => { onhashchange = () => setTimeout(done); history.back() })")
    else:
        page.goto("about:blank")
        page.go_back()
    core = 3 if way == "from a link" else 5
    assert page.input_value("#picker :checked") == str(core)
    assert page.is_visible("#picked") and steps and listed_steps(page) == steps
    page.get_by_role("radio", name="core 2").check()
    assert page.inner_text("#picked h3").startswith("Core 2 ")


# The formula is that of WCAG 2.
LOW_CONTRASTS = """() => {
    const brush = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (colours) => {
        for (brush.fillStyle of colours) brush.fillRect(0, 0, 1, 1);
        const [r, g, b] = [...brush.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
            .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const grounds = (each) => (each ? [...grounds(each.parentElement), getComputedStyle(each).backgroundColor] : []);
    return [...document.body.querySelectorAll(":not(script)")].filter((each) => {
        if (![...each.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) return false;
        const ratio = luminance([getComputedStyle(each).color]) / luminance(grounds(each));
        return Math.max(ratio, 1 / ratio) < 4.5;
    }).map((each) => each.outerHTML.slice(0, 80));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(opened, scheme):
    page = opened(OVERLAPS)
    set_theme(page, scheme)
    assert (min(colour(page, "page")) > 128) == (scheme == "light")
    assert page.evaluate(LOW_CONTRASTS) == []
