"""Describes pixels, and keeps users' own vectors."""
