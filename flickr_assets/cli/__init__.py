"""The command line. Modules import heavy libraries inside commands, to keep start-up quick."""
