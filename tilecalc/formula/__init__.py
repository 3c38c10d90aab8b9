"""Operators from a formula: its language, its one lowering, and its plans."""
