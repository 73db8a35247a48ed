"""The visual relation, and each photo's look-alikes."""
