"""Reads the files that people already hold, and keeps them as raw data."""
