"""An operator's own source: finding its files, building, running and judging it."""
