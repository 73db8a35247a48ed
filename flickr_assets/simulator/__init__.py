"""A simulated Flickr: a seeded world, and a server on loopback that speaks the API over it."""
