"""Reports on tiling values."""
