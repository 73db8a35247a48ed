"""Tag prediction and tag suggestions (Lin et al., section 6.3)."""
