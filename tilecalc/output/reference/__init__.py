"""The reference text of `explain` and the manual."""
