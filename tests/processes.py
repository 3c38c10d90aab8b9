"""Looking at processes through /proc."""

import signal
import time
from contextlib import suppress
from pathlib import Path


def _state_and_parent(pid):
    with suppress(OSError):
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[:2]
        return state, int(parent)
    return "Z", 0


def has_ended(pid):
    """It has a few seconds to do so."""
    for _ in range(500):
        if _state_and_parent(pid)[0] == "Z":
            return True
        time.sleep(0.01)
    return False


def descendants(pid):
    parents = {int(each.name): _state_and_parent(each.name)[1] for each in Path("/proc").glob("[0-9]*")}
    found = [pid]
    for known in found:
        found += [child for child, parent in parents.items() if parent == known]
    return found[1:]


def heed_interrupts():
    """A test run in the background ignores SIGINT, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
