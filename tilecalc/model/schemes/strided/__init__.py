"""Scheme strided: this project's own struct and loop, for any numpy broadcast."""

from tilecalc.limits import MAX_INPUTS, MAX_MERGED_RANK
from tilecalc.model.kernel.layout import SchemeField
from tilecalc.model.schemes.base import Scheme
from tilecalc.model.schemes.strided.contract import admit, contract
from tilecalc.model.schemes.strided.search import best
from tilecalc.spec.dtypes import DTYPES

MANUAL = """
**Axes.** Pad the shapes with 1s on the left, drop axes that are 1 everywhere, and merge neighbours along which the same
inputs broadcast. That leaves `rank` axes of sizes `dims`; a single element is one axis of 1. Input i lacks axis x if
bit x of `broadcastMask[i]` is set, and the output has every axis. Each operand is dense and row-major over the axes
that it has; its `stride[x]` is 0 along the others. Array entries past `rank` and `inputCount` are not read.

**Loop.** The output is cut into boxes of `tile`, `n[x] = ceil(dims[x]/tile[x])` along axis x. The boxes are numbered
with axis `order[0]` slowest and `order[rank-1]` fastest. Offsets are 64-bit whatever the fields' types.

```
for s in c*stepsPerCore .. min((c+1)*stepsPerCore, product of n) - 1:
    index  = s as digits of n, in `order`
    ext[x] = min(tile[x], dims[x] - index[x]*tile[x])
    rows   = product of ext but the last;  k = the last ext
    pitch  = k if rows is 1, else k rounded up to a
    for each operand: offset = sum of index[x]*tile[x]*stride[x]
    for each input:
        load it, unless it has its own queue and its offset did not change
        expand it, if it lacks an axis x with tile[x] > 1
        cast it, if it is not in the compute dtype
    compute rows*pitch elements; cast back if need be; store
```

**Copies.** An operand's part of the box has `ext[x]` along its axes and 1 along the others. In the UB it is row-major
with rows `pitch` apart, except that a *column* input, which lacks the last axis while that axis's `tile` is above 1, is
dense. One call moves it: from the last axis outward, axes join the burst while both sides stay contiguous, and the
remaining axes must make one run of equally spaced bursts. A box that needs more is `copy-limit`. The call is
DataCopyPad, or DataCopy on a chip that lacks it, where every copy must then be whole blocks.

**Expansion.** A column input goes to its expansion buffer by Broadcast along axis 1, to `pitch` columns, or by a fill
(Duplicate) if it is one element. Any other is copied there. Each missing outer axis is then made by block copies within
that buffer, innermost axis first and from the back. Every step expands and casts afresh, so a loaded input stays as it
is. An input with its own queue holds its buffer until just before its next load.

**Buffers.** Sizes come from `tile`: a whole tile is `rows*pitch` elements. There are B per input, each the size of that
input's part; B whole tiles for the output; one whole tile per expanded input, in its own dtype; the scratch; and the
largest temporary that a Broadcast needs. When the inputs' buffers outnumber what a queue position holds, they are
packed end to end, each on 32 B, into one queue of B. Every step then loads every input and frees the buffer: an input
that was kept in a freed buffer would race with the next load into it. With `in_place` the result overwrites the first
input's whole tile, and a first input that lacks any axis is always expanded.

**best.** Tries boxes that are a run of whole rows, or of equal parts of rows. It sizes each to fill the UB and to deal
out evenly, orders the loops so that one input changes least often, and takes the lowest estimated cost. `ub_blocks`
caps a whole tile. There is no `guide`.
"""

_UINT32, _UINT64 = DTYPES["uint32"], DTYPES["uint64"]

SCHEME = Scheme(
    name="strided",
    summary="Any broadcast of up to 16 inputs, with mixed dtypes and 64-bit sizes. This project's own.",
    manual=MANUAL,
    example="--input 8x1x1000:float16 --input 300x1000:float32",
    struct_name="StridedTilingData",
    fields=(
        SchemeField("rank", _UINT32, "the number of merged axes"),
        SchemeField("inputCount", _UINT32, "the number of inputs", optional=True),
        SchemeField("stepsPerCore", _UINT64, "boxes per core; the last core may have fewer"),
        SchemeField("dims", _UINT64, "the merged output shape", MAX_MERGED_RANK),
        SchemeField("tile", _UINT32, "the box's extent along each axis", MAX_MERGED_RANK),
        SchemeField("order", DTYPES["uint8"], "the axes from the slowest loop to the fastest", MAX_MERGED_RANK),
        SchemeField("broadcastMask", DTYPES["uint8"], "per input: bit x is set if it lacks axis x", MAX_INPUTS),
    ),
    offset_fields=(),
    patterns=("same", "row", "column", "any"),
    call=None,
    admit=admit,
    contract=contract,
    recipes={"best": best},
)
