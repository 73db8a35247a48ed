load_from:
  - python_module: flickr_assets.definitions
