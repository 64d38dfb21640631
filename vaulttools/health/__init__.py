"""Setting a vault up, and seeing how it is doing."""
