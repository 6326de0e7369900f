"""Results as text, Markdown, LaTeX, CSV and HTML."""
