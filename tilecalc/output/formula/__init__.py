"""The report of a formula's plan."""
