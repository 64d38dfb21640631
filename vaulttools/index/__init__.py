"""The cache that follows the files, and the history that says when each note was last used."""
