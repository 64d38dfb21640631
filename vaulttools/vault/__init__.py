"""Obsidian's rules: files, settings, properties, links and resolution. Bytes in, frozen values out."""
