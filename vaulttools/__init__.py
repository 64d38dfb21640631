"""Looks after an Obsidian vault."""

__version__ = "0.1.0"
