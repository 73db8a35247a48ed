"""Each group's relations, joint factorizations and themes (Lin et al.)."""
