"""The parts of a comparison with a golden: its file, its arguments, and the tolerance."""
