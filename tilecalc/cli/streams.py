"""Where results and progress go: stdout or a file, and stderr."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.text import Text

# Work that ends sooner shows no progress bar, and does not pay for importing one.
_PROGRESS_AFTER_SECONDS = 0.5
_SPINNER_AFTER_SECONDS = 2
_printed_results = 0


def printed_results() -> int:
    """How many this process has written to stdout."""
    return _printed_results


def is_stdout(path: Path | None) -> bool:
    return path is None or str(path) == "-"


def emit(content: "str | bytes | Text", path: Path | None = None) -> None:
    """Write a result. Styled text gets a final newline, and colour only on a terminal."""
    global _printed_results
    _printed_results += is_stdout(path)
    if not isinstance(content, str | bytes):
        if is_stdout(path):
            from rich.console import Console

            console = Console()
            with console.capture() as styled:
                console.print(content, soft_wrap=True)
            content = styled.get()
        else:
            content = content.plain + "\n"
    if path is not None and not is_stdout(path):
        from tilecalc.files import replace_file

        replace_file(path, content.encode(errors="backslashreplace") if isinstance(content, str) else content)
    elif isinstance(content, bytes):
        sys.stdout.buffer.write(content)
    else:
        sys.stdout.write(content)


def emit_to_stderr(text: "Text") -> None:
    from rich.console import Console

    Console(stderr=True).print(text, soft_wrap=True)


@contextmanager
def progress_bar(label: str, at_once: bool = False) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with the work done and the total, if known. The bar shows only on a terminal."""
    due = time.monotonic() + (0 if at_once else _PROGRESS_AFTER_SECONDS) if sys.stderr.isatty() else float("inf")
    bars: list[Progress] = []

    def advance(done: int, total: int | None) -> None:
        if not bars and time.monotonic() >= due:
            bars.append(stack.enter_context(_new_bar(label)))
        for bar in bars:
            bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        advance(0, None)
        yield advance


@contextmanager
def spinner(label: str) -> Iterator[None]:
    """For work that cannot tell its progress. It shows only on a terminal, and only if the work takes a while."""
    if not sys.stderr.isatty():
        yield
        return
    from threading import Timer

    from rich.console import Console

    with ExitStack() as stack:
        timer = Timer(_SPINNER_AFTER_SECONDS, lambda: stack.enter_context(Console(stderr=True).status(label)))
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _new_bar(label: str) -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task(label, total=None)
    return bar
