"""The Grammatical Evolution runtime, for any fitness."""
