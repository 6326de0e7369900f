"""Tokenisers, tag schemes and n-grams."""
