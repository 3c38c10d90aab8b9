"""How much input tilecalc takes. Anything past these is refused at once."""

MAX_WRITTEN_RANK = 32
MAX_MERGED_RANK = 8
MAX_TENSOR_BYTES = 2**62
MAX_INPUTS = 16
MAX_LAUNCH_TENSORS = 1024
MAX_CORES = 65_535
MAX_UB_BYTES = 2**32
MAX_BUFFER_NUM = 64
MAX_SCRATCH_BUFFERS = 256
MAX_STRUCT_FIELDS = 256
MAX_REPLAY_ELEMENTS = 2**32
AUTO_REPLAY_ELEMENTS = 2**22
MAX_CONFIG_BYTES = 16 * 2**20
MAX_KEY_PARTS = 16
MAX_CSV_BYTES = 2**30
MAX_CASES = 1_000_000
# Up to these totals of its tensors an operator is run with values: by default, and with a golden.
MAX_HELD_BYTES = 2**28
MAX_GOLDEN_BYTES = 2**31
MAX_FORMULA_CHARACTERS = 4096
MAX_FORMULA_NESTING = 64
MAX_FORMULA_OPERATIONS = 256
# The replay of a formula holds its tensors, and their values in float64.
MAX_FORMULA_REPLAY_ELEMENTS = 2**27
