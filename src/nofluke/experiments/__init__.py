"""Splits, plans and ledgers, and the runner behind cross-validation and ablation."""
