"""The guesses next to a case: other relations between its tensors, and other numbers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tilecalc.native.source.definition import Attribute, Definition, Port
from tilecalc.spec.axes import Axes, Dim, largest_axes, scaled
from tilecalc.spec.dtypes import TENSOR_DTYPES
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.forms import Form
from tilecalc.suites.sweep.source.keys import SweepKeys
from tilecalc.suites.sweep.source.output_dtypes import code_of

# The length of a dimension that only one tensor has. It is no other probe's length.
_OWN_LENGTH = 96
_TAPS = 4
_SIMPLE_VALUES = {
    "bool": ["false", "true"],
    "float": ["1.0", "0.5", "2.0"],
    "list_bool": ["[false]", "[true]", "[true,true]", "[true,true,true]"],
    "list_float": ["[1.0]", "[1.0,1.0]"],
    "list_string": ["[]"],
    "list_list_int": ["[[1,1]]", "[[1,1],[1,1]]"],
}


class Guesses:
    """It never changes what the user gave."""

    def __init__(self, definition: Definition, keys: SweepKeys, fixed_inputs: Iterable[str] = ()) -> None:
        self.definition, self._keys = definition, keys
        named = {each.name for each in keys.inputs}
        unnamed = [port.name for port in definition.inputs if port.name not in named]
        listed = [
            name
            for name, values in keys.data.items()
            if ".." not in str(values) or str(values).lower().endswith(".npy")
        ]
        fixed = {*named, *unnamed[: sum(each.name is None for each in keys.inputs)], *listed, *fixed_inputs}
        self.inputs = [port for port in definition.inputs if port.name not in fixed]
        self.attributes = [each for each in definition.attributes if each.name not in keys.attrs]
        self.outputs = [] if keys.results else list(definition.outputs)

    def members(self, form: Form, port: Port) -> list[Axes]:
        """Empty for an optional input that is left out."""
        given = [each.axes for each in form.inputs if each.name == port.name]
        return given or ([] if port.presence == "optional" or form.shape is None else [form.shape])

    def present(self, form: Form) -> list[Port]:
        return [port for port in self.inputs if self.members(form, port)]

    def main_axes(self, case: SweptCase) -> Axes:
        if case.form.shape is not None:
            return case.form.shape
        return largest_axes(case.form.shapes, case.sizes)

    def is_integer(self, setting: Setting, port: Port) -> bool:
        dtype = TENSOR_DTYPES.get(setting.row.inputs[self.definition.inputs.index(port)])
        return bool(dtype and dtype.is_integer)

    def may_be_index(self, setting: Setting, port: Port) -> bool:
        return setting.row.may_hold_indices(setting.row.inputs[self.definition.inputs.index(port)])

    def completed(self, case: SweptCase) -> SweptCase:
        """With a first guess for all that a launch cannot do without."""
        form, main = case.form, self.main_axes(case)
        for port in self.inputs:
            is_missing = port.presence != "optional" and not self.members(form, port)
            if port.value_dependent and (is_missing or self.members(form, port)) and port.name not in dict(form.data):
                form = form.with_input(port.name, [(1,)]).with_data(port.name, "1")
            elif is_missing:
                form = form.with_input(port.name, [main])
        for each in self.attributes:
            if each.default is None and (each.required or each.kind == "int") and each.name not in dict(form.attrs):
                form = form.with_attr(each.name, next(self.values(case, each)))
        for port in self.outputs if self.needs_results(form) else ():
            if all(each.name != port.name for each in form.results):
                form = form.with_result(port.name, [main])
        return self.reformed(case, form)

    def needs_results(self, form: Form) -> bool:
        """Whether nothing else tells how many outputs there are, or how large they may be."""
        has_list, gives_list = (
            any(port.presence == "dynamic" for port in ports) for ports in (self.definition.inputs, self.outputs)
        )
        return gives_list > has_list or not (form.inputs or form.shape is not None or self.definition.infers_shapes)

    def reformed(self, case: SweptCase, form: Form, **lengths: int) -> SweptCase:
        needed = [port.name for port in self.definition.inputs if port.presence != "optional"]
        if needed and {*needed} <= {each.name for each in form.inputs}:
            form = replace(form, shape=None)
        form = form.named(self._keys.dims)
        sizes = case.sizes | lengths
        wanted = [sizes.get(name, _OWN_LENGTH) for name in form.names]
        return case._replace(form=form, lengths=form.nearest(wanted))

    def related(self, case: SweptCase, ports: Sequence[Port], are_outputs: bool = False) -> Iterator[SweptCase]:
        """These tensors all in one relation to the main one, for each relation in turn."""
        main, count = self.main_axes(case), self.list_length(case.form)

        def shaped(start: SweptCase, axes: Axes, **lengths: int) -> SweptCase:
            form = start.form
            for port in ports:
                members = [axes] * (count if port.presence == "dynamic" else 1)
                if are_outputs:
                    form = form.with_result(port.name, members)
                else:
                    form = form.with_input(port.name, members).with_data(port.name, None)
            return self.reformed(start, form, **lengths)

        *lead, last = main or (1,)
        options: list[Axes] = [main, (last,), (1,), (*lead, 1), tuple(lead) or (1,), main[-2:], main[:1], main[1:2]]
        options += [(*[1] * len(lead), last), (count,), (), (*lead, scaled(last, 2)), (scaled(last, 2),)]
        if are_outputs:
            options += [(*main[:at], scaled(main[at], 2), *main[at + 1 :]) for at in range(len(main))]
            options += [(*main[:at], 1, *main[at + 1 :]) for at in range(len(main))]
        if case.form.names and (are_outputs or self.definition.inputs[0] not in ports):
            options += [(Dim("K"),), (*lead, Dim("K")), (Dim("K"), last)]
            # A few values for each column, as the taps of a filter are; and as many for each row, as its state is.
            options += [(_TAPS, last), (lead[0], _TAPS, last)] if lead and not are_outputs else []
        yield from (shaped(case, axes) for axes in dict.fromkeys(options))
        for start in ((*lead,), ()):
            if isinstance(last, int) and last % 2 == 0:
                yield shaped(case, (*start, last // 2))
            elif isinstance(last, Dim) and last == Dim(last.name) and last not in lead:
                doubled = case._replace(form=case.form.with_axis(last.name, scaled(last, 2)))
                yield shaped(doubled, (*start, last), **{last.name: max(case.sizes[last.name] // 2, 1)})

    def list_length(self, form: Form) -> int:
        lists = (len(self.members(form, port)) for port in self.definition.inputs if port.presence == "dynamic")
        return max(lists, default=1) or 1

    def with_numbers(self, case: SweptCase, port: Port) -> Iterator[SweptCase]:
        """An input as a few numbers, such as axes or sizes."""
        if port.name in self._keys.data:
            return
        is_integer = self.is_integer(case.setting, port)
        for numbers in _number_lists(self.main_axes(case)) if is_integer else [(1,), (0,), (2,), (256,)]:
            form = case.form.with_input(port.name, [(len(numbers),)])
            yield self.reformed(case, form.with_data(port.name, ",".join(map(str, numbers))))

    def with_indices(self, case: SweptCase, port: Port) -> Iterator[SweptCase]:
        """An input as positions on each axis in turn, and then as zeros."""
        if port.name not in self._keys.data:
            for end in dict.fromkeys([*self.main_axes(case), 1]):
                yield self.reformed(case, case.form.with_data(port.name, f"0..{scaled(end, 1, -1)}"))

    def values(self, case: SweptCase, attribute: Attribute) -> Iterator[str]:
        """The likeliest first."""
        main = self.main_axes(case)
        if attribute.kind == "int":
            outputs = {
                row.outputs[0] for row in self.definition.rows if row.outputs and row.inputs == case.setting.row.inputs
            }
            codes = [code_of(case.setting.row.outputs[0])] if len(outputs) > 1 else []
            yield from dict.fromkeys(map(str, [*codes, 0, 1, -1, 2, *reversed(main), 3, 4]))
        elif attribute.kind == "list_int":
            yield from (f"[{','.join(map(str, numbers))}]" for numbers in _number_lists(main))
        elif attribute.kind == "string":
            yield from self.definition.string_literals or ("",)
        else:
            yield from _SIMPLE_VALUES[attribute.kind]

    def with_values(self, case: SweptCase, attribute: Attribute) -> Iterator[SweptCase]:
        for text in self.values(case, attribute):
            yield self.reformed(case, case.form.with_attr(attribute.name, text))

    def with_optional(self, case: SweptCase, port: Port) -> Iterator[SweptCase]:
        if port.value_dependent or self.may_be_index(case.setting, port):
            # One group that has all the rows is valid both as an end and as a count.
            rows = self.main_axes(case)[:1] or (1,)
            form = case.form.with_input(port.name, [(1,)]).with_data(port.name, str(rows[0]))
            yield from [self.reformed(case, form)] * (port.name not in self._keys.data)
        if not port.value_dependent:
            yield from self.related(case, [port])
        if port.value_dependent or self.may_be_index(case.setting, port):
            yield from self.with_numbers(case, port)

    def without(self, case: SweptCase, ports: Sequence[Port]) -> SweptCase:
        form = case.form
        for port in ports:
            form = form.with_input(port.name, []).with_data(port.name, None)
        return self.reformed(case, form)

    def has_numbers(self, case: SweptCase) -> bool:
        """Whether it has whole numbers that may have to agree with the shapes in a way that we cannot know."""
        numeric = {each.name for each in self.attributes if "int" in each.kind}
        return bool(numeric & dict(case.form.attrs).keys()) or self.has_indices(case)

    def has_indices(self, case: SweptCase) -> bool:
        return any(port.value_dependent or self.may_be_index(case.setting, port) for port in self.present(case.form))

    def with_fixed_axis(self, case: SweptCase, length: int) -> SweptCase:
        """The last axis has this length, and the case stays about as large."""
        last, first = case.form.names[-1], case.form.names[0]
        longer = case.sizes[first] * max(case.sizes[last] // 4, 1)
        return self.reformed(case, case.form.with_axis(last, length), **{first: longer})

    def squared(self, case: SweptCase) -> SweptCase:
        main = self.main_axes(case)
        assert isinstance(main[-2], Dim) and isinstance(main[-1], Dim)
        return self.reformed(case, case.form.with_axis(main[-2].name, main[-1]), **{main[-1].name: 32})

    def as_outside(self, case: SweptCase, why: str) -> SweptCase:
        return case._replace(form=replace(case.form, outside=why))


def _number_lists(main: Axes) -> list[Axes]:
    rank = max(len(main), 1)
    lists: list[Axes] = [(1,), (0,), (-1,), (2,), *((axis,) for axis in reversed(main)), main, (rank - 1,)]
    lists += [(number,) * count for count in (rank, 2, 2 * rank, 4) for number in (1, 0, 2)]
    lists += [tuple(range(rank)), tuple(reversed(range(rank)))]
    return [each for each in dict.fromkeys(lists) if each]
