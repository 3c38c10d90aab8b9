"""A Finding that version 0.1.0 pickled names this module."""

from tilecalc.results.findings import Finding

__all__ = ["Finding"]
