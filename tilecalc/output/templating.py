"""Jinja as all of tilecalc's templates expect it."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def environment_for(package: str, autoescape: bool = False) -> Environment:
    """For the folder `templates` in the package."""
    return Environment(
        loader=PackageLoader(package),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
