"""Reports of `sweep`."""
