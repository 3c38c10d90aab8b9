"""The inputs that a kernel is given, and the checks on the values that it returns."""
