"""The ways in which an operator does not get as far as running its kernel."""

from tilecalc.errors import InputError, TilecalcError
from tilecalc.results.findings import Finding

OUR_LIMIT = "This is a limit of tilecalc, not a fault in your code."


class DoesNotCompile(InputError):
    """The user's source has an error."""


class NotModelled(InputError):
    """The source uses something that tilecalc lacks. It is not the user's fault."""


class HostRefusal(InputError):
    """The host's shape inference or tiling returned a failure for this case."""

    def __init__(self, problem: str, reached: int = 0) -> None:
        super().__init__(problem)
        # As in HostAnswer.
        self.reached = reached


class ShapeUnknown(InputError):
    """Shape inference is missing, or left these outputs unset, and no shape was given for them."""

    def __init__(self, problem: str, outputs: tuple[str, ...] = ()) -> None:
        super().__init__(problem)
        self.outputs = outputs


class OperatorFault(TilecalcError):
    """A fault of the operator that ends the case: its host failed, or chose a tiling key that its kernel lacks."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


class NoSuchRow(InputError):
    """The OpDef has no dtype row for the launch's dtypes."""


class NeedsFlags(InputError):
    """The launch leaves out something that only the user knows. The message names the flag."""
