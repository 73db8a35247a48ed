"""Turns tables into model inputs, and fitted models back into tables."""
