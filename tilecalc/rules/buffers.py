"""How many buffers a kernel may declare in the UB."""

from tilecalc.spec.chips import Chip

MAX_BUFFERS = 64


def too_many_buffers(count: int) -> str | None:
    return f"The kernel declares {count} buffers, but the limit is {MAX_BUFFERS}." if count > MAX_BUFFERS else None


def too_many_queue_buffers(chip: Chip, whose: str, count: int) -> str | None:
    """The queues of one position, such as all the inputs', share the limit."""
    limit = chip.arch.queue_buffers
    return f"{whose} take {count} queue buffers, but {chip.name} has only {limit}." if count > limit else None
