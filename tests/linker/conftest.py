"""A small studio notebook that the tests add their own notes to."""

import pytest

from vaulttools.stages import linker

STUDIO = {
    "Ash glaze.md": "Wood ash, feldspar and ball clay, sieved twice. It runs in a hot kiln and pools green.\n",
    "Bisque firing.md": "A slow first firing that drives off water and burns the carbon out.\n",
    "Wedging.md": "Kneading pushes air out and lines the particles up before throwing.\n",
    "Trimming.md": "Cut the foot ring when the pot is leather hard, with a sharp loop tool.\n",
    "Spring fair.md": "Book the stall, print price tags, borrow a van and pack the card reader.\n",
    "Tax return.md": "Receipts go in the blue folder. Mileage counts, and so does rent.\n",
}


@pytest.fixture
def studio(make_vault):
    return lambda files=None, **options: make_vault(STUDIO | (files or {}), **options)


@pytest.fixture
def proposed():
    """The linker's proposals on a vault, as (kind, source, target)."""
    return lambda vault, **when: [(p.kind, *p.paths) for p in linker.run(vault.snapshot(**when)).proposals]
