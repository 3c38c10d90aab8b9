"""Scheme strided: this project's own struct and loop, for any numpy broadcast."""

from tilecalc.limits import MAX_INPUTS, MAX_MERGED_RANK
from tilecalc.model.kernel.layout import SchemeField
from tilecalc.model.schemes.base import Scheme
from tilecalc.model.schemes.strided.contract import admit, contract
from tilecalc.model.schemes.strided.search import best
from tilecalc.spec.dtypes import DTYPES

MANUAL = """
**Axes.** Pad the shapes with 1s on the left, remove the axes that are 1 in every shape, and merge neighbouring axes
along which the same inputs are broadcast. The result is `rank` axes, with the sizes in `dims`. A single element has one
axis of size 1. An input *lacks* an axis if it is broadcast along that axis. Bit x of `broadcastMask[i]` is set if input
i lacks axis x. The output has every axis. Each operand is contiguous and row-major over the axes that it has, and its
`stride[x]` is 0 along the others. Array entries beyond `rank` and `inputCount` are not read.

**Loop.** The output is cut into *boxes* of shape `tile`, and each step computes one box. There are `n[x] =
ceil(dims[x]/tile[x])` boxes along axis x. They are numbered so that axis `order[0]` changes slowest and `order[rank-1]`
fastest. Offsets are always 64-bit, for any types of the fields.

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

**Copies.** An operand's part of the box has size `ext[x]` along its own axes, and 1 along the others. In the UB it is
row-major, with rows `pitch` elements apart. The exception is a *column* input, which lacks the last axis while `tile`
is above 1 on that axis: its elements are contiguous. One call moves the operand's part. Starting from the last axis,
axes are joined into one burst as long as they are contiguous both in global memory and in the UB. The remaining axes
must form one series of equally spaced bursts; otherwise the finding is `copy-limit`. The call is DataCopyPad. On a chip
without DataCopyPad it is DataCopy, and every copy must then be whole blocks.

**Expansion.** An input that lacks an axis is expanded to the whole box, in its own *expansion buffer*. A column input
is expanded to `pitch` columns by Broadcast along axis 1, or by Duplicate if it is one element. Any other input is
copied into that buffer. Each missing outer axis is then filled by copies of whole blocks within the buffer, starting
with the innermost axis and from the end of the buffer. Every step expands and casts again, so a loaded input is never
changed. An input that has its own queue keeps its buffer until just before its next load.

**Buffers.** The sizes come from `tile`, and a *whole tile* is `rows*pitch` elements. The kernel has:

- B buffers for each input, each of the size of that input's part;
- B whole tiles for the output;
- one whole tile for each expanded input, in that input's dtype;
- the scratch buffers, and the largest temporary that a Broadcast needs.

If the inputs need more buffers than one queue position has, they are *packed*: they follow each other, each aligned to
32 B, in one queue of B buffers. Every step then loads every input and frees the buffer, because an input that stayed in
a freed buffer would race with the next load into it. With `in_place`, the result overwrites the first input's whole
tile, and a first input that lacks any axis is always expanded.

**best.** Tries boxes that consist of whole rows, or of equal parts of rows. It sizes each box so that it fills the UB
and so that the boxes split evenly over the cores. It orders the loops so that one input changes as seldom as possible,
and chooses the box with the lowest estimated cost. `ub_blocks` is the upper limit for a whole tile. This scheme has no
recipe `guide`.
"""

_UINT32, _UINT64 = DTYPES["uint32"], DTYPES["uint64"]

SCHEME = Scheme(
    name="strided",
    summary="Any broadcast of up to 16 inputs, with mixed dtypes and 64-bit sizes. It is tilecalc's own scheme.",
    manual=MANUAL,
    example="--input 8x1x1000:float16 --input 300x1000:float32",
    struct_name="StridedTilingData",
    fields=(
        SchemeField("rank", _UINT32, "the number of merged axes"),
        SchemeField("inputCount", _UINT32, "the number of inputs", optional=True),
        SchemeField("stepsPerCore", _UINT64, "boxes per core; the last core may have fewer"),
        SchemeField("dims", _UINT64, "the merged output shape", MAX_MERGED_RANK),
        SchemeField("tile", _UINT32, "the size of a box along each axis", MAX_MERGED_RANK),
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
