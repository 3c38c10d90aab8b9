"""The forms that the user's keys give."""

from tilecalc.errors import InputError
from tilecalc.native.launch.binding import bind
from tilecalc.suites.sweep.source.cases import Launches, Setting, SweptCase
from tilecalc.suites.sweep.source.forms import Form, Values, broadcast_forms, equal_form, given_form, listed_form
from tilecalc.suites.sweep.source.keys import SweepKeys
from tilecalc.suites.sweep.source.shapes.guesses import Guesses

# Those that derived and guessed forms mostly have.
_USUAL_NAMES = ["A", "B", "K", "M", "N"]


def given_forms(launches: Launches) -> list[Form]:
    """Empty if the sweep is to find them."""
    keys = launches.keys
    if keys.forms:
        forms = [listed_form(keys, each) for each in keys.forms]
    elif keys.pattern != "same":
        forms = list(broadcast_forms(keys))
    else:
        form = given_form(keys)
        forms = [form] if keys.names or keys.shape is not None or _is_complete(launches, form) else []
    require_dimensions(keys, sorted({name for form in forms for name in form.names}) if forms else _USUAL_NAMES)
    return forms


def require_dimensions(keys: SweepKeys, names: list[str]) -> None:
    if unknown := [name for name in keys.dims if name not in names]:
        known = f"The dimensions are {', '.join(names)}." if names else "Name one in a shape, like --shape MxN."
        raise InputError(f"no shape has a dimension {unknown[0]}. {known}", key="dims")


def _is_complete(launches: Launches, form: Form) -> bool:
    definition = launches.definition
    try:
        launch = launches.of(SweptCase(Setting(0, definition.rows[0], launches.combinations()[0]), form, ()))
        binding = bind(definition, launch)
    except InputError:
        return False
    return bool(binding.inputs if definition.inputs else definition.infers_shapes or launch.results)


def sample_case(launches: Launches, given: list[Form], attrs: Values) -> SweptCase:
    """A case that can be bound to each dtype row. The host need not accept it."""
    definition, form = launches.definition, given[0] if given else equal_form(launches.keys, "N")
    case = SweptCase(Setting(0, definition.rows[0], attrs), form, form.nearest([16] * len(form.names)))
    if given:
        return case
    guesses = Guesses(definition, launches.keys)
    # Some rows differ only in an optional input.
    for port in guesses.inputs:
        if port.presence == "optional":
            form = form.with_input(port.name, [(1,)])
    return guesses.completed(case._replace(form=form))
