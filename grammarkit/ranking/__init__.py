"""The worth of productions: the record, its file, and ranking from populations."""
