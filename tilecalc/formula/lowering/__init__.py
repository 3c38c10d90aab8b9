"""From a formula to a Program, which the replay, the estimate and the C++ writer all read."""
