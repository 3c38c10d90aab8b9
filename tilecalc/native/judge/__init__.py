"""Turning recordings into a report."""
