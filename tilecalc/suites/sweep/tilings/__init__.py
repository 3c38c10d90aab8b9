"""Sweeping a recipe or the user's host command."""
