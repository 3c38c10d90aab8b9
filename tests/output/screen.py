from tilecalc.model.planning.one_scheme import guide_baseline
from tilecalc.output.plan.text import render_text


def screen_lines(report):
    """The text report, checked to fit 80 x 24 above a prompt, with the verdict first."""
    text = render_text(report, guide_baseline(report)).plain
    lines = text.split("\n")
    assert len(lines) <= 23 and max(map(len, lines)) <= 80, text
    assert lines[0].split()[0] == ("OK" if report.ok else "FAILED")
    return lines
