"""Reports on one run of an operator."""
