"""Finds the shapes and attributes that an operator is meant for, from the cases that it ships or by a search."""
