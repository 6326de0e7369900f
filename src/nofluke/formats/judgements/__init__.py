"""Judgements from tables, annotators' files and annotation tools' exports. Start at `read`."""
