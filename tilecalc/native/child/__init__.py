"""The child processes that run users' code, and how we talk to them."""
