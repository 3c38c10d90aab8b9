"""Compiling an operator and the stand-in, caching the results, and explaining errors."""
