"""Writes and serves the explorer, a static site drawn from the warehouse."""
