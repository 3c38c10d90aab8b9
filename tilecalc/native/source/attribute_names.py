"""What an attribute's name tells."""

import re

_AXIS = re.compile("dims?|ax[ie]s")


def is_axis_name(name: str) -> bool:
    return bool(_AXIS.fullmatch(name))
