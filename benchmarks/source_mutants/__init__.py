"""Changes one thing in an operator's host or kernel, and sees whether a sweep with no golden fails."""
