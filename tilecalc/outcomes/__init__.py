"""What checks and sweeps found, as plain records that the suites make and the renderers read."""
