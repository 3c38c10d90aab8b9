"""The sets of numbers that may have to change together with one axis."""

from collections.abc import Iterator
from math import gcd

from tilecalc.suites.sweep.source.shapes.numbers import CASES_FOR_A_RELATION, SeedNumbers, Slot, Tie


class Ties:
    def __init__(self, seen: SeedNumbers) -> None:
        self._seen = seen

    def of(self, anchor: Slot) -> list[Tie]:
        return list({tuple(sorted(tie.items())): tie for tie in self._ties(anchor) if anchor in tie}.values())

    def windows(self, anchor: Slot) -> Iterator[Tie]:
        """Each has a number that may be a position or a length on this axis, at its distance from the axis's end."""
        value, rank = self._seen.value(anchor), len(self._seen.numbers[anchor.holder])
        results = [slot for slot in self._seen.slots("result") if slot.at == anchor.at]
        for slot in self._seen.slots("attr", "data"):
            is_on_axis = slot.at == anchor.at or len(self._seen.numbers[slot.holder]) != rank
            if is_on_axis and self._seen.value(slot) <= value:
                yield {each: (1, self._seen.value(each) - value) for each in (slot, *results)}

    def _ties(self, anchor: Slot) -> Iterator[Tie]:
        """The likeliest first. A loose tie can fit by chance, so it comes after the tighter ones."""
        value, same = self._seen.value(anchor), (1, 0)
        if shared := self._shared_tie(anchor):
            yield shared
        values = [slot for slot in self._seen.slots("attr", "data") if self._seen.value(slot) == value > 1]
        results = self._seen.slots("result")
        for across_members in (False, True):
            for aligned in (self._aligned(anchor, from_end, across_members) for from_end in (True, False)):
                equal = {slot: same for slot in aligned if self._seen.value(slot) == value}
                shapes = {slot: same for slot in equal if slot.holder.kind in ("input", "result") or slot == anchor}
                yield from (shapes, equal, shapes | dict.fromkeys(values, same))
                yield self._in_proportion([slot for slot in aligned if slot.holder.kind in ("input", "result")], anchor)
                for slot in results:
                    others = {each: tie for each, tie in shapes.items() if each.holder != slot.holder}
                    if self._seen.value(slot) % value == 0:
                        yield others | {slot: (self._seen.value(slot) // value, 0)}
                    if slot in aligned:
                        yield others | {slot: (1, self._seen.value(slot) - value)}
        every = {slot: same for slot in self._seen.slots("input", "result") if self._seen.value(slot) == value > 1} | {
            anchor: same
        }
        yield from (every, every | dict.fromkeys(values, same))
        # An axis of 1 may be a row's length, which a result for each row lacks.
        lasts = [slot for slot in self._seen.slots("input") if slot.at == len(self._seen.numbers[slot.holder]) - 1]
        if value == 1 and anchor in lasts:
            yield {slot: same for slot in lasts if self._seen.value(slot) == 1}
        inputs = [slot.holder for slot in every if slot.holder.kind == "input" and slot.holder != anchor.holder]
        for holder in dict.fromkeys(inputs):
            yield {slot: same for slot in self._aligned(anchor, True, False) if slot in every and slot.holder != holder}
        yield {anchor: same}
        yield from ({anchor: same, slot: (1, self._seen.value(slot) - value)} for slot in results)

    def _aligned(self, anchor: Slot, from_end: bool, across_members: bool) -> list[Slot]:
        """In each other holder, the slot at the anchor's position, or else its only one with the anchor's value."""
        value, own = self._seen.value(anchor), self._seen.numbers[anchor.holder]
        open_slots = self._seen.slots("input", "result", "attr", "data")
        lists = {holder.name for holder in self._seen.numbers if holder.member}
        found = []
        for holder, numbers in self._seen.numbers.items():
            if (
                not across_members
                and {holder.name, anchor.holder.name} <= lists
                and holder.member != anchor.holder.member
            ):
                continue
            slot = Slot(holder, anchor.at + (len(numbers) - len(own) if from_end else 0))
            equal = [each for each in open_slots if each.holder == holder and self._seen.value(each) == value]
            if value == 1:
                found += [slot] if slot in equal and len(numbers) == len(own) else []
            elif slot in equal or (slot in open_slots and len(equal) != 1):
                found.append(slot)
            elif len(equal) == 1:
                found += equal
        return found

    def _in_proportion(self, slots: list[Slot], anchor: Slot) -> Tie:
        """Without those that equal another of the anchor's axes, which they more likely follow."""
        value, related = self._seen.value(anchor), []
        for slot in slots:
            own = self._seen.value(slot)
            is_free = own > 1 and own not in self._seen.numbers[anchor.holder]
            if own == value or (is_free and max(own, value) % min(own, value) == 0):
                related.append(slot)
        unit = gcd(*map(self._seen.value, related))
        return {slot: (self._seen.value(slot) // unit, 0) for slot in related}

    def _shared_tie(self, anchor: Slot) -> Tie:
        """The slots that follow the anchor in all the stated cases that have these ranks."""
        ranks = {holder: len(numbers) for holder, numbers in self._seen.numbers.items() if holder.kind == "input"}
        alike = [
            each
            for each in self._seen.listed
            if all(len(each.get(holder, ())) == rank for holder, rank in ranks.items())
        ]
        if anchor.holder not in ranks or len({each[anchor.holder][anchor.at] for each in alike}) < CASES_FOR_A_RELATION:
            return {}

        def follows(slot: Slot) -> bool:
            pairs = [
                (each[anchor.holder][anchor.at], each.get(slot.holder, ())[slot.at : slot.at + 1]) for each in alike
            ]
            return all(
                own and length * self._seen.value(slot) == own[0] * self._seen.value(anchor) for length, own in pairs
            )

        related = list(filter(follows, self._seen.slots("input", "result", "attr", "data")))
        unit = gcd(*map(self._seen.value, related))
        return {slot: (self._seen.value(slot) // unit, 0) for slot in related}
