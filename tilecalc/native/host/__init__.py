"""Asking the user's host."""
