"""Files and Python values to items."""
