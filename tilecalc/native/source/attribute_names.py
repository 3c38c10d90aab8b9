"""What an attribute's name tells."""

import re

_AXIS = re.compile("dims?|ax[ie]s")
_WINDOW = re.compile(r"strides?|ksize|kernel_?size|pad(s|ding)?|dilations?|rates", re.IGNORECASE)


def is_window_name(name: str) -> bool:
    return bool(_WINDOW.fullmatch(name))


def is_axis_name(name: str) -> bool:
    return bool(_AXIS.fullmatch(name))
