"""One small reader for each kind of file. Each gives a `Source`: a header and rows of text."""
