"""Decides what is stale, runs the steps, and presents them to Dagster as assets."""
