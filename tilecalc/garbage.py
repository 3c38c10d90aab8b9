"""Python's search for garbage. Hardly any of ours has cycles, and the search is a tenth of a short run."""

import gc


def collect_rarely() -> None:
    gc.set_threshold(100_000)
