"""A simulated Flickr: a seeded world, served over HTTP on loopback."""
