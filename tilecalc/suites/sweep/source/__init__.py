"""Sweeps of an operator's own source."""
