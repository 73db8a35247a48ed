"""Reads, runs and checks the SQL models."""
