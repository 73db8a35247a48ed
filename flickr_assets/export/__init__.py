"""Writes tables and graphs from the warehouse, to share and to cite."""
