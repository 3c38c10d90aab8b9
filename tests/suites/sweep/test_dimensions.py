from math import prod
from random import Random

from tilecalc.suites.sweep.dimensions import NamedDimensions
from tilecalc.suites.sweep.edges import Scale

MOST = 2**31 - 1
SCALE = Scale(cores=8, buffers=2, element_bytes=2, block=16, tiles=(4096,), ub=98176, full_call=32640, reach=MOST)
NORM = NamedDimensions([("M", 3, "N"), ("N",)], {"N": range(8, 8193, 8)}, MOST)


def members(family):
    rng = Random(0)
    edges = [shapes for _, kind in family.edges(SCALE, rng) for shapes in kind]
    return [family.smallest(), family.near(2**24), *edges, *(family.random(SCALE, rng) for _ in range(200))]


def test_every_member_keeps_the_templates_the_ranges_and_the_limit():
    found = members(NORM)
    for (rows, three, columns), (gamma,) in [
        *found,
        *(simpler for each in found[-20:] for simpler in NORM.simpler(each)),
    ]:
        assert (three, gamma) == (3, columns)
        assert rows >= 1 and columns in range(8, 8193, 8) and rows * 3 * columns <= MOST
    assert len(set(found[-200:])) > 150


def test_each_dimension_is_tried_at_its_largest():
    assert {((MOST // 24, 3, 8), (8,)), ((1, 3, 8192), (8192,))} <= set(members(NORM))


def test_simpler_shapes_lead_to_the_smallest_that_fails():
    def fails(shapes):
        return shapes[0][0] > 40 and shapes[1][0] > 1000

    shapes = ((5000, 3, 8000), (8000,))
    while simpler := next(filter(fails, NORM.simpler(shapes)), None):
        assert prod(simpler[0]) < prod(shapes[0])
        shapes = simpler
    assert shapes == ((41, 3, 1008), (1008,))
