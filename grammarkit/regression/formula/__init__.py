"""The language of formulas: parsing, evaluation and export."""
