"""The data folder: its files, its table schemas and the warehouse."""
