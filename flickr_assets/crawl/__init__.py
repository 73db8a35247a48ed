"""Pulls groups, people and images from Flickr's API, and keeps the replies."""
