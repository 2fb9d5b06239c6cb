"""The term search: a model is a weighted sum of sentences of a grammar."""
