"""Runs a Program on one case: to choose its tiling, and to count, time and replay its calls."""
