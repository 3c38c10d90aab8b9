"""The cases and the limits that an operator's folder ships. `folder.py` and `limits.py` are the ways in."""
