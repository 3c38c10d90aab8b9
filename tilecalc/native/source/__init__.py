"""Finding an operator's files, and reading what they declare."""
