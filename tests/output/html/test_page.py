"""The HTML report as a file: small, closed in itself, with links that lead somewhere."""

import random
import re
from itertools import islice

import pytest

from tests.random_cases import mutants, planned, verified
from tilecalc import Case, plan, verify
from tilecalc.model.schemes import SCHEMES
from tilecalc.output.html import render_plan_html

PLACED_CODES = {"uncovered", "core-overlap", "wrong-value", "gm-read-oob", "gm-write-oob", "buffer-overrun"}


def assert_sound(report):
    page = render_plan_html(report)
    assert len(page.encode()) < 1_000_000
    ids, links = re.findall(r' id="([^"]*)"', page), re.findall(r' (?:href|src)="([^"]*)"', page)
    assert len(set(ids)) == len(ids)
    assert set(links) <= {f"#{each}" for each in ids}
    for number, finding in enumerate(report.findings, 1):
        assert f"finding-{number}" in ids
        assert finding.code not in PLACED_CODES or f"#finding-{number}" in links, finding


@pytest.mark.parametrize("elements", [300, 10**6, 2**45])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_good_and_damaged_plans_give_sound_pages(scheme, elements):
    rng = random.Random(5)
    for report in islice(planned(rng, scheme, elements), 3):
        assert_sound(report)
        for mutant in rng.sample(list(mutants(report)), 4):
            assert_sound(verified(report, *mutant))


@pytest.mark.parametrize(
    "keys",
    [
        {"shape": [2**60]},
        {"shape": [0, 4]},
        {"shape": "scalar"},
        {"shape": [10**9 + 7], "cores": 65535},
        {"shape": [4096], "ub": 64, "scheme": "former-tail"},
        {"inputs": ["7x1x7x1x7x1x7x1", "9x1x9x1x9x1x9"] * 8, "op": "custom", "soc": "950PR_9579", "cores": 72},
        {"inputs": ["1100x1", "1x16"] * 8, "op": "custom", "cores": 65535},
    ],
    ids=["2^60", "empty", "scalar", "most cores", "no plan", "most inputs and axes", "most inputs and cores"],
)
def test_extreme_cases_give_sound_pages(keys):
    assert_sound(plan(Case(replay="off", **keys)))


@pytest.mark.parametrize("flags", ["-f html", "-fhtml -o-", "--format=html --output -"])
def test_the_recorded_command_leaves_out_where_the_page_goes(cli, flags):
    page = cli("plan", "--shape", "[8, 8]", *flags.split(), "--strict", "--cores=2").stdout
    assert "<pre>tilecalc plan --shape &#39;[8, 8]&#39; --strict --cores=2</pre>" in page


def test_strict_fails_the_badge_of_a_page_with_a_warning(cli):
    flags = ["verify", "--shape", 1024, "--scheme", "block-factor", "--tiling", "1024,512,512", "--block-dim", 3]
    lenient, strict = cli(*flags, "-f", "html"), cli(*flags, "-f", "html", "--strict")
    assert (lenient.exit_code, strict.exit_code) == (0, 1)
    assert 'class="warning">OK<' in lenient.stdout and "<title>OK" in lenient.stdout
    assert 'class="error">FAILED<' in strict.stdout and "<title>FAILED" in strict.stdout
    assert 'class="ok">OK<' in cli(*flags[:-1], 2, "-f", "html", "--strict").stdout


def test_values_that_touch_an_empty_tensor_give_a_sound_page():
    assert_sound(verify(Case(shape="0x8", scheme="block-factor"), tiling="4096,512,512", block_dim=8))


def test_a_gap_on_each_of_the_most_cores_gives_a_sound_page():
    tiling = {"totalLength": 65535 * 4096, "tileNum": 3}
    report = verify(Case(shape=[65535 * 4096], scheme="uniform"), tiling=tiling, block_dim=65535)
    assert "uncovered" in {finding.code for finding in report.findings}
    assert_sound(report)


def test_a_plans_page_has_the_estimate_of_its_text_report(cli):
    time = re.search(r"Estimate +([\d.]+)\sus", cli("plan", "--shape", 100000).stdout)[1]
    assert f"<b>{time} us</b>" in cli("plan", "--shape", 100000, "-f", "html").stdout


def test_an_ok_for_own_values_says_what_it_assumed(cli):
    flags = ["--shape", 1024, "--scheme", "block-factor", "--tiling", "1024,512,512", "--block-dim", 2]
    assert "Assumed: Your kernel has block-factor" in cli("verify", *flags, "-f", "html").stdout
