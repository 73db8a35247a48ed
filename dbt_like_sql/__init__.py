"""The SQL models, as a package so that the wheel carries them."""
