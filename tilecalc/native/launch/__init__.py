"""Binding tensors, attributes and values to one launch."""
