"""Where the errors are: confusions, slices, item differences and audits of data."""
