"""The lines that tilecalc and a host command exchange."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from tilecalc.errors import counted
from tilecalc.model.kernel.layout import Layout
from tilecalc.model.kernel.workload import Workload
from tilecalc.spec.numbers import parse_integer, parse_number
from tilecalc.spec.shapes import Shape, format_shape, left_padded

_SHOWN_CHARACTERS = 200


class Answer(NamedTuple):
    block_dim: int
    values: tuple[int | float, ...]


class NoAnswer(Exception):
    """What happened in place of a usable answer, and what to do about it."""

    def __init__(self, message: str, help: str) -> None:
        super().__init__(message)
        self.message, self.help = message, help


def _line(dtype_name: str, work: Workload, shapes: Sequence[Shape]) -> str:
    return " ".join([dtype_name, str(work.cores), str(work.ub_bytes), *map(format_shape, shapes)])


def request_line(work: Workload) -> str:
    return _line(work.inputs[0].dtype.name, work, [operand.shape for operand in work.inputs])


def easy_requests(work: Workload) -> Iterator[str]:
    """Requests with this case's broadcast and ordinary sizes, of which any working host answers at least one."""
    shapes = left_padded([(1,), work.out.shape, *(operand.shape for operand in work.inputs)])[1:]
    out_shape, *input_shapes = shapes
    for dtype_name in dict.fromkeys((work.inputs[0].dtype.name, "float16", "float32")):
        # Some hosts fail wherever there is a remainder, and some wherever there is none.
        for rows, length in ((8 * work.cores, 256), (work.cores + 1, 1000), (8 * work.cores, 4096)):
            sizes = [*[2] * (len(out_shape) - 1), length]
            sizes[0] *= rows
            easy = [
                tuple(size if own == full else 1 for size, own, full in zip(sizes, shape, out_shape, strict=True))
                for shape in input_shapes
            ]
            yield _line(dtype_name, work, easy)


def shown(output: bytes) -> str:
    """The start of what a host printed, in quotes and with control characters escaped."""
    text = output.decode(errors="replace").rstrip("\r\n")
    return repr(text[:_SHOWN_CHARACTERS]) + ("..." if len(text) > _SHOWN_CHARACTERS else "")


def parse_answer(line: bytes, layout: Layout) -> Answer | None:
    """None for `skip`."""
    words = line.decode(errors="replace").split()
    if [word.lower() for word in words] == ["skip"]:
        return None
    floats = chain(
        [False], (not m.type.is_integer for m in layout.members for _ in range(m.array_length or 1)), repeat(False)
    )
    try:
        numbers = [
            parse_number(word) if is_float else parse_integer(word)
            for word, is_float in zip(words, floats, strict=False)
        ]
    except ValueError as error:
        raise NoAnswer(
            f"The host answered {shown(line)}: {error}",
            "Print whole numbers with spaces between them, or skip. Send everything else to stderr.",
        ) from None
    if len(numbers) != 1 + layout.value_count:
        names = " ".join(f"{m.name}[{m.array_length}]" if m.array_length else m.name for m in layout.members)
        raise NoAnswer(
            f"The host answered {shown(line)}: {counted(len(numbers), 'number')}, but the block dim and "
            f"{layout.name} make {1 + layout.value_count}.",
            f"Print BLOCK_DIM {names}. If your struct differs, describe it with --struct.",
        )
    return Answer(int(numbers[0]), tuple(numbers[1:]))
