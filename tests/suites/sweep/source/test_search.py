"""The search among guesses ends."""

from types import SimpleNamespace

from tilecalc.suites.sweep.source.shapes import search


def test_two_guesses_that_each_look_better_than_the_other(monkeypatch):
    facts = dict.fromkeys(("is_sound", "is_perfect", "is_blocked", "has_several_cores"), False)
    fits = {case: SimpleNamespace(case=case, flaws=(2,), host_reached=0, result=True, **facts) for case in "ab"}
    steps = iter(range(100))

    def moves(fit):
        assert next(steps) < 99
        return "ab".replace(fit.case, "")

    monkeypatch.setattr(search, "_is_progress", lambda *_: True)
    found = search.Search(SimpleNamespace(effort=0, fit=fits.get), None).fits("a", moves, effort=10)
    assert [each.case for each in found] == ["a", "b"]
