"""Follows `main` and each test through the file's own functions, and lists the calls that leave the file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import product

from tree_sitter import Node

from tilecalc.suites.shipped.cpp import library
from tilecalc.suites.shipped.cpp.expressions import Expressions, Function, Scope
from tilecalc.suites.shipped.cpp.syntax import (
    Declarator,
    child,
    children,
    declarator,
    declarators,
    number,
    parse,
    text_of,
)
from tilecalc.suites.shipped.cpp.values import UNKNOWN, Call, Pointer, Record, Reference, Value

# Counted, so that every machine reads the same cases.
_STEPS_OF_FILE, _STEPS_OF_TEST = 150_000, 75_000
_MOST_DEPTH = 12
_MOST_TURNS = 64
# Of a loop that calls nothing outside the file. That is enough for the axes of a shape.
_STEPS_OF_QUIET_LOOP = 500
_TESTS = ("TEST", "TEST_F", "TEST_P")
_GROUPS = ("namespace_definition", "declaration_list", "template_declaration", "linkage_specification")
_LEAVES = re.compile(r"\b(?:return|continue|break|goto|throw|exit|GTEST_SKIP)\b")
# Much of a test only prints, or describes the platform.
_IDLE = re.compile(
    r"(?:std::)?(?:cout|cerr|f?printf)\b|LOG_|[^;]*(?:GetPlat[fF]ormInfos?|GetOpImpl|KernelRunContextFaker)\("
)


class _OutOfSteps(Exception):
    pass


class _Return(Exception):
    def __init__(self, value: Value) -> None:
        self.value = value


class _Break(Exception):
    pass


class _Continue(Exception):
    pass


def calls_of_each_test(text: str, constructors: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Call]]]:
    """The name of each test, or "main", with its calls in order."""
    return _Program(constructors).tests(parse(text))


class _Program(Expressions):
    def __init__(self, constructors: tuple[str, ...]) -> None:
        super().__init__(constructors)
        self._steps = self._depth = 0
        self._last_step = _STEPS_OF_FILE
        # The fixture, the name and the body.
        self._tests: list[tuple[str, str, Function]] = []

    def tests(self, root: Node) -> Iterator[tuple[str, list[Call]]]:
        with suppress(_OutOfSteps, RecursionError, _Return, _Break, _Continue):
            self._run_all(root)
        suites = [call for call in self.calls if call.name.startswith("INSTANTIATE") and len(call.texts) > 2]
        for fixture, name, function in list(self._tests):
            given = [each for suite in suites if suite.texts[1] == fixture for each in _generated(suite.arguments[2])]
            for parameter in given or [UNKNOWN]:
                self.calls, self.written = [], []
                self._last_step = min(self._steps + _STEPS_OF_TEST, _STEPS_OF_FILE)
                self.scopes[0]["GetParam"] = Function([], None, "", ({"": parameter},))
                with suppress(_OutOfSteps, RecursionError):
                    # The 1 is argc.
                    self.result_of(function, [Pointer([1], 0)], self.typed([], fixture) or None)
                yield name, self.calls

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > self._last_step:
            raise _OutOfSteps

    def lambda_of(self, node: Node) -> Function:
        parameters = _parameters(child(child(node, "declarator"), "parameters"))
        return Function(parameters, child(node, "body"), "auto", tuple(self.scopes))

    def result_of(self, function: Function, arguments: list[Pointer], owner: Record | None = None) -> Value:
        if function.body is None:
            return function.scopes[0][""]
        if self._depth == _MOST_DEPTH:
            return UNKNOWN
        outer = self.scopes
        # A method may call another of the same object.
        owners: list[Scope] = [owner] if owner else [each for each in outer if isinstance(each, Record)]
        self.scopes = [*(function.scopes or [outer[0], *owners]), {}]
        self._depth += 1
        try:
            for at, parameter in enumerate(function.parameters):
                self._bind(parameter, arguments[at] if at < len(arguments) else self.place(parameter.value))
            self._run(function.body)
        except _Return as returned:
            return self.typed(returned.value, function.result_type)
        except (_Break, _Continue):
            pass
        finally:
            self.scopes = outer
            self._depth -= 1
        return UNKNOWN

    @contextmanager
    def _scope(self) -> Iterator[None]:
        scopes = self.scopes
        scopes.append({})
        try:
            yield
        finally:
            scopes.pop()

    def _bind(self, declared: Declarator, place: Pointer) -> None:
        # What has no name, such as a list in braces, is first made an object of the type.
        if declared.is_reference and len(declared.names) == 1 and not _is_braces(place):
            self.scopes[-1][declared.names[0]] = Reference(place)
        else:
            self._define(declared.names, self.typed(place.target, declared.type))

    def _define(self, names: list[str], value: Value) -> None:
        members = list(value.values()) if isinstance(value, Record) else value
        for at, name in enumerate(names):
            self.scopes[-1][name] = value if len(names) == 1 else Pointer(members, at).target

    def _run_all(self, node: Node | None) -> None:
        for each in children(node):
            self._run(each)

    def _run(self, node: Node | None) -> None:
        if node is None:
            return
        self.spend(1)
        kind = node.type
        if self._depth == 1:
            self.offset = node.start_byte
        if kind == "expression_statement":
            if not _IDLE.match(text_of(node)):
                self._last(node)
        elif kind == "declaration":
            if not _IDLE.match(text_of(node)):
                self._declare(node)
        elif kind == "compound_statement":
            with self._scope():
                self._run_all(node)
        elif kind == "if_statement":
            self._branch(node)
        elif kind in ("for_statement", "while_statement", "for_range_loop", "do_statement"):
            with self._scope(), suppress(_Break):
                self._loop(node)
        elif kind == "switch_statement":
            self._switch(node)
        elif kind == "return_statement":
            raise _Return(self._last(node))
        elif kind in ("break_statement", "continue_statement"):
            raise _Break if kind == "break_statement" else _Continue
        elif kind == "try_statement":
            self._run(child(node, "body"))
        elif kind in ("preproc_if", "preproc_ifdef", "preproc_elif"):
            self._preprocess(node)
        elif kind in (*_GROUPS, "else_clause", "preproc_else", "labeled_statement", "ERROR"):
            self._run_all(node)
        else:
            self._learn(node)

    def _declare(self, node: Node) -> None:
        self._learn(child(node, "type"))
        for declared in declarators(node):
            if declared.is_reference and declared.value:
                self._bind(declared, self.place(declared.value))
            elif self._depth or not declared.parameters:
                self._define(declared.names, self.initial(declared))

    def _learn(self, node: Node | None) -> None:
        """A function, a type or a constant."""
        kind, name = node.type if node else "", text_of(child(node, "name"))
        if kind == "function_definition":
            self._learn_function(node)
        elif kind in ("struct_specifier", "class_specifier") and (members := children(child(node, "body"))):
            fields = (each for member in members if member.type == "field_declaration" for each in declarators(member))
            self.structs[name] = [field for field in fields if not field.parameters and field.type != name]
            for member in members:
                if member.type in ("function_definition", "template_declaration"):
                    self._run(member)
        elif kind == "alias_declaration":
            self.aliases[name] = text_of(child(node, "type"))
        elif kind == "type_definition":
            self.aliases[text_of(child(node, "declarator"))] = text_of(child(node, "type"))
        elif kind == "preproc_def":
            self.scopes[0][name] = number(text_of(child(node, "value")).partition("//")[0].strip())

    def _learn_function(self, node: Node | None) -> None:
        declared = declarator(child(node, "declarator"), text_of(child(node, "type")))
        name, labels = declared.names[0], list(map(text_of, children(declared.parameters)))
        function = Function(_parameters(declared.parameters), child(node, "body"), declared.type)
        if function.body is None:
            return
        if name in _TESTS and len(labels) == 2:
            if not labels[1].startswith("DISABLED_"):
                self._tests.append((labels[0], labels[1], function._replace(parameters=[])))
        elif name == "main":
            self._tests.append(("", name, function))
        elif name not in self.structs:
            self.functions.setdefault(name, []).append(function)

    def _preprocess(self, node: Node) -> None:
        if node.type == "preproc_ifdef":
            holds = (text_of(child(node, "name")) in self.scopes[0]) != text_of(node.children[0]).endswith("ndef")
        else:
            holds = library.truth(self.value(child(node, "condition"))) is not False
        otherwise = child(node, "alternative")
        for each in [each for each in children(node) if each != otherwise] if holds else [otherwise]:
            self._run(each)

    def _branch(self, node: Node) -> None:
        condition, taken = child(node, "condition"), child(node, "consequence")
        holds = library.truth(self.value(condition))
        if holds is None:
            # It asks whether a call of the toolkit failed, and none does.
            holds = "!" not in text_of(condition) and not _LEAVES.search(text_of(taken))
        self._run(taken if holds else child(node, "alternative"))

    def _switch(self, node: Node) -> None:
        chosen, cases = self.value(child(node, "condition")), children(child(node, "body"))
        labels = [child(case, "value") for case in cases]
        equal = (at for at, label in enumerate(labels) if library.binary("==", chosen, self.value(label)) is True)
        first = next(equal, labels.index(None) if None in labels and chosen is not UNKNOWN else len(cases))
        with self._scope(), suppress(_Break):
            for case in cases[first:]:
                self._run_all(case)

    def _loop(self, node: Node) -> None:
        """One that is long, or whose length is unknown, is left early, and all that it writes is then unknown."""
        first_write, calls, last_step = len(self.written), len(self.calls), self._steps + _STEPS_OF_QUIET_LOOP
        for is_sure in self._turns(node):
            with suppress(_Continue):
                self._run(child(node, "body"))
            if not is_sure or (self._steps > last_step and len(self.calls) == calls):
                for place in self.written[first_write:]:
                    self.store(Pointer(place.container, UNKNOWN) if isinstance(place.key, int) else place, UNKNOWN)
                del self.written[first_write + _MOST_TURNS :]
                return

    def _turns(self, node: Node) -> Iterator[bool]:
        """False before a turn that is to be the last although the loop goes on."""
        if node.type == "for_range_loop":
            items = self.value(child(node, "right"))
            declared = declarator(child(node, "declarator"), text_of(child(node, "type")))
            is_data = not isinstance(items, list) or (len(items) > _MOST_TURNS and not isinstance(items[0], Record))
            for at in range(1 if is_data else len(items)):
                self._bind(declared, Pointer(items, at))
                yield not is_data
            return
        start, condition = child(node, "initializer"), child(node, "condition")
        if start and start.type == "declaration":
            self._declare(start)
        else:
            self.value(start)
        if node.type == "do_statement":
            yield True
        for turn in range(_MOST_TURNS + 1):
            if (holds := library.truth(self.value(condition)) if condition else True) is False:
                return
            yield bool(holds) and turn < _MOST_TURNS and (turn > 0 or not self._has_far_end(condition))
            self.value(child(node, "update"))

    def _has_far_end(self, condition: Node | None) -> bool:
        """Whether `i < count` starts a loop that fills a tensor."""
        if not text_of(child(condition, "operator")).startswith("<"):
            return False
        distance = library.binary("-", self.value(child(condition, "right")), self.value(child(condition, "left")))
        return library.binary(">", distance, _MOST_TURNS) is True


def _parameters(node: Node | None) -> list[Declarator]:
    return [next(declarators(each)) for each in children(node) if text_of(each) != "void"]


def _is_braces(place: Pointer) -> bool:
    return isinstance(place.container, list) and len(place.container) == 1 and isinstance(place.target, list)


def _generated(generator: Value) -> list[Value]:
    """The parameters that testing::Values, ValuesIn or Combine gives."""
    if not isinstance(generator, Call):
        return []
    if generator.name == "Combine":
        return [list(each) for _, each in zip(range(256), product(*map(_generated, generator.arguments)), strict=False)]
    listed = generator.arguments[0] if generator.name == "ValuesIn" and generator.arguments else generator.arguments
    return listed if generator.name.startswith("Values") and isinstance(listed, list) else []
