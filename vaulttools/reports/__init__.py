"""What the cycle writes for the owner to read. Reports are output: no stage reads them."""
