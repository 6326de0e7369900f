"""The nofluke command."""
