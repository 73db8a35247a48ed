def read_documents(label, entries, options):
    from flickr_assets.errors import UserError

    raise UserError("JSON")
