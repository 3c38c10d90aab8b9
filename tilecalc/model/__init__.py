"""The closed-form model of an elementwise kernel: its schemes, their planning, and the verifier."""
