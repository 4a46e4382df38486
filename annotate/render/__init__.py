"""Wording, charts and markup, shared by the pages and the terminal."""
