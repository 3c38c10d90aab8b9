"""Integer arithmetic that tiling needs everywhere."""

from collections.abc import Callable


def ceil_div(value: int, divisor: int) -> int:
    return -(-value // divisor)


def round_up(value: int, multiple: int) -> int:
    return value + -value % multiple


def round_down(value: int, multiple: int) -> int:
    return value - value % multiple


def largest(holds: Callable[[int], bool], highest: int) -> int:
    """The largest n in 1..highest that holds, or 0. What holds for n must hold for every smaller number."""
    if highest < 1 or holds(highest):
        return max(highest, 0)
    good, bad = 0, highest
    while bad - good > 1:
        middle = (good + bad) // 2
        if holds(middle):
            good = middle
        else:
            bad = middle
    return good


def row_major_strides(extents: tuple[int, ...], pitch: int) -> list[int]:
    """The distance between neighbours along each axis, when rows start `pitch` elements apart."""
    strides = [1] * len(extents)
    for axis in range(len(extents) - 2, -1, -1):
        strides[axis] = pitch
        pitch *= extents[axis]
    return strides
