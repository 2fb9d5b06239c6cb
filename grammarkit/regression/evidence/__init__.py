"""Evidence from the term search: find good models, then make them do without each production."""
