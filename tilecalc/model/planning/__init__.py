"""From a case to a proved report, before the replay."""
