"""The command line. Modules import heavy libraries inside commands, so that start-up stays quick."""
