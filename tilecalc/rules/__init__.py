"""The chip's limits and their wording, for both judges."""
