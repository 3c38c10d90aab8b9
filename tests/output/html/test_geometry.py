"""Rectangles against the elements that they stand for, listed one by one."""

import random
from itertools import chain, islice, product

import pytest

from tests.random_cases import planned
from tilecalc import Case, plan
from tilecalc.model.kernel.trace import trace
from tilecalc.model.schemes import SCHEMES
from tilecalc.model.verifier.combs import Comb
from tilecalc.output.html.faults import Fault, spots_of
from tilecalc.output.html.frame import Grid
from tilecalc.output.html.plan.regions import SchedulePainter, output_grid
from tilecalc.output.html.rects import Rect, merged


def elements_in(frame, rects):
    return [
        frame.element(*at) for top, bottom, *columns in rects for at in product(range(top, bottom), range(*columns))
    ]


def test_merged_rectangles_cover_the_same_cells_once():
    rng, frame = random.Random(1), Grid("out", (12, 12), 144, 12).whole()
    for _ in range(200):
        rects = [Rect(*sorted(rng.sample(range(13), 2)), *sorted(rng.sample(range(13), 2))) for _ in range(5)]
        assert sorted(elements_in(frame, merged(rects))) == sorted(set(elements_in(frame, rects)))
    assert merged(Rect(row, row + 1, column, column + 2) for row in range(9) for column in (0, 2)) == [(0, 9, 0, 4)]


@pytest.mark.parametrize("most", [1, 5, 1000])
def test_marks_leave_out_no_faulty_element_and_say_when_they_hold_more(most):
    rng = random.Random(2)
    for _ in range(60):
        grid = Grid("out", (60, 50), 3000, rng.choice((50, None)))
        frame = rng.choice((grid.whole(), grid.around(1210, 1220, 9, 12)))
        comb = Comb(rng.randrange(900), rng.randint(1, 6), ((rng.choice((7, 50, 64)), rng.randint(2, 30)),))
        runs = [(start, start + 3) for start in sorted(rng.sample(range(0, 2990, 5), 20))]
        faulty = {start + at for start in comb.starts() for at in range(comb.run)}
        faulty |= {element for run in runs for element in range(*run)}
        spots = spots_of(Fault(None, "", runs, [comb]), frame, most)
        assert len(spots) <= most
        assert faulty & set(elements_in(frame, [frame.window])) <= set(elements_in(frame, [s.rect for s in spots]))
        for rect, example in spots:
            assert set(elements_in(frame, [rect])) <= faulty if example is None else example in faulty


def test_very_many_runs_are_marked_roughly_and_only_where_they_are():
    frame = Grid("out", (1024, 1024), 2**20, 1024).whole()
    runs = [(start, start + 1) for start in (*range(0, 2**17, 4), *range(2**19, 2**19 + 2**17, 4))]
    spots = spots_of(Fault(None, "", runs), frame, 100)
    assert [spot.rect for spot in spots] == [(0, 128, 0, 1024), (512, 640, 0, 1024)]
    assert all((spot.example, spot.example + 1) in runs for spot in spots)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_cores_region_is_what_its_stores_write(scheme):
    for report in islice(planned(random.Random(3), scheme, 3000, recipe="best"), 25):
        if report.ok and report.schedule:
            frame = output_grid(report.work).whole()
            shown = set(elements_in(frame, [frame.window]))
            written = {}
            for core, _, operand, offset, bursts, length, stride in trace(report.schedule):
                if operand == "out":
                    run = {offset + burst * stride + at for burst in range(bursts) for at in range(length)}
                    written.setdefault(core, set()).update(run & shown)
            layers = SchedulePainter(report.schedule).layers(frame, False)
            if layers.detail != "samples":
                drawn = {r.core: set(elements_in(frame, chain(*r.patches))) for r in layers.labelled}
                assert drawn == {core: elements for core, elements in written.items() if elements}


@pytest.mark.parametrize("planes", [512, 1024, 65536])
def test_whole_and_ragged_tiles_join_into_one_region_per_core(planes):
    report = plan(Case(shape=[planes, 1024, 4096], bcast=[planes, 1, 4096], replay="off"))
    layers = SchedulePainter(report.schedule).layers(output_grid(report.work).whole(), False)
    assert (layers.detail, len(layers.painted)) == ("cores", 48)
    assert all(sum(map(len, region.patches)) <= 7 for region in layers.painted)
