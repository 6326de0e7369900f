"""The annotation store and its web app."""
