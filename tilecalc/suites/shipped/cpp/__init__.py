"""The calls that a C++ test or example makes, with their arguments, worked out from its text. Nothing is compiled."""
