"""What was found, as plain records that the judges and suites make and the renderers read."""
