"""Sweeps: the shapes where tilings break, tried on a recipe or on the user's host function."""
