"""Ready formulas for the operators that people write most."""

import shlex
from typing import NamedTuple


class Recipe(NamedTuple):
    formula: str
    inputs: str
    attrs: str = ""
    results: str = ""

    @property
    def keys(self) -> dict[str, object]:
        """As `new` takes them."""
        return {"formula": self.formula, **{key: getattr(self, key).split() for key in ("inputs", "attrs", "results")}}

    def command(self, name: str) -> str:
        flags = (("--input", self.inputs), ("--attr", self.attrs), ("--result", self.results))
        lines = [" ".join(f"{flag} {word}" for word in words.split()) for flag, words in flags if words]
        statements = "\n    ".join(["", *self.formula.split("; ")]) if ";" in self.formula else self.formula
        return " \\\n  ".join([f"tilecalc new {name} --formula {shlex.quote(statements)}", *lines])


RECIPES = {
    "rms_norm": Recipe("y = x * rsqrt(mean(x * x, axis=-1) + eps) * gamma", "x=MxN gamma=N", "eps=1e-6"),
    "add_rms_norm": Recipe(
        "x = x1 + x2; rstd = rsqrt(mean(x * x, axis=-1) + eps); y = x * rstd * gamma",
        "x1=MxN x2=MxN gamma=N",
        "eps=1e-6",
        "y rstd:fp32 x",
    ),
    "layer_norm": Recipe(
        "d = x - mean(x, axis=-1); y = d * rsqrt(mean(d * d, axis=-1) + eps) * gamma + beta",
        "x=MxN gamma=N beta=N",
        "eps=1e-5",
    ),
    "softmax": Recipe("e = exp(x - max(x, axis=-1)); y = e / sum(e, axis=-1)", "x=MxN"),
    "swiglu": Recipe("a, b = split(x, 2, axis=-1); y = a * sigmoid(a) * b", "x=Mx2N"),
    "gelu": Recipe("y = x * sigmoid(x * (1.5957691216 + 0.0713548163 * x * x))", "x=N"),
    "dynamic_quant": Recipe(
        "scale = maximum(max(abs(x), axis=-1), 1e-12) / 127; y = x / scale", "x=MxN", results="y:int8 scale:fp32"
    ),
    "rope": Recipe(
        "a, b = split(x, 2, axis=-1); y = concat((a * cos - b * sin, b * cos + a * sin), axis=-1)",
        "x=BxSxHx2D cos=1xSx1xD sin=1xSx1xD",
    ),
    "adam_w": Recipe(
        "m = beta1 * m + (1 - beta1) * grad; v = beta2 * v + (1 - beta2) * grad * grad; "
        "size = sqrt(v * (1 / (1 - beta2 ** step))) + eps; "
        "var = var * (1 - lr * decay) - m * (lr / (1 - beta1 ** step)) / size",
        "var=N m=N v=N grad=N",
        "lr=1e-3 beta1=0.9 beta2=0.999 decay=0.01 eps=1e-8 step=1",
        "var m v",
    ),
}
