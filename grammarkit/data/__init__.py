"""Tables of data, from users' files and built in."""
