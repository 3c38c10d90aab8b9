"""Configs: cases in TOML or JSON."""
