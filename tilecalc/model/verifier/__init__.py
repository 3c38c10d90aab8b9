"""The two judges, the proof and the replay. They read a Schedule and know no scheme."""
