"""Our own reference text, which is Markdown, for a terminal."""

from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement, TableElement
from rich.segment import Segment
from rich.style import Style
from rich.table import Table
from rich.text import Text
from rich.theme import Theme

from tilecalc.output.terminal import WIDTH


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.text.plain, "bold")


class _Example(CodeBlock):
    """It is never wrapped, so that it can be pasted."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from (Segment(f"  {line}\n", Style(color="cyan")) for line in self.text.plain.splitlines())


class _Table(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            assert isinstance(table, Table)
            table.box, table.pad_edge = None, False
            yield table


class _Reference(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Example,
        "table_open": _Table,
    }

    def __init__(self, markdown: str) -> None:
        super().__init__("")
        # Names such as ReduceSum<pattern> are text, not HTML.
        self.parsed = MarkdownIt(options_update={"html": False}).enable("table").parse(markdown)


def markdown_lines(markdown: str) -> list[Text]:
    console = Console(width=WIDTH, theme=Theme({"markdown.code": "cyan"}))
    lines = [
        # Some terminals have only ASCII.
        Text.assemble(*((each.text.replace("\N{BULLET}", "-"), each.style or "") for each in line))
        for line in Segment.split_lines(console.render(_Reference(markdown)))
    ]
    for line in lines:
        line.rstrip()
    return lines
