"""Reads CMake files far enough to tell what their commands are given. Nothing in them is executed."""
