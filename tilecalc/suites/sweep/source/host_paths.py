"""The ways that the host has taken, to tell an answer that shows something new."""

from collections.abc import Hashable

from tilecalc.native.source.definition import HostAnswer


class HostPaths:
    """A tiling key is new once in each `group`, such as a dtype row."""

    def __init__(self) -> None:
        self._reached = 0
        self._keys: set[tuple[Hashable, int | None]] = set()

    def is_new(self, answer: object, group: Hashable = None) -> bool:
        """A refusal or a failure never is."""
        return isinstance(answer, HostAnswer) and bool(
            answer.reached & ~self._reached or (group, answer.tiling_key) not in self._keys
        )

    def add(self, reached: int, tiling_key: int | None, group: Hashable = None) -> None:
        self._reached |= reached
        self._keys.add((group, tiling_key))

    def enter(self, answer: object, group: Hashable = None) -> bool:
        """Gives whether it was new."""
        is_new = self.is_new(answer, group)
        if isinstance(answer, HostAnswer):
            self.add(answer.reached, answer.tiling_key, group)
        return is_new
