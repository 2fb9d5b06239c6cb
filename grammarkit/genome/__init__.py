"""Genomes: from codons to sentences and back."""
