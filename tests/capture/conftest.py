import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


@pytest.fixture
def make_pdf():
    """make_pdf(["a page's lines", ...], bookmarks={"Title": page}) gives a real PDF's bytes."""

    def make(pages, bookmarks=None, password=""):
        writer, out = PdfWriter(), io.BytesIO()
        font = _dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        for text in pages:
            page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
            lines = "".join(f"({line}) Tj 0 -20 Td " for line in text.splitlines())
            stream.set_data(f"BT /F1 12 Tf 50 700 Td {lines}ET".encode())
            page[NameObject("/Resources")] = _dictionary(Font=_dictionary(F1=font))
            page.replace_contents(stream)
        for title, number in (bookmarks or {}).items():
            writer.add_outline_item(title=title, page_number=number)
        if password:
            writer.encrypt(password)
        writer.write(out)
        return out.getvalue()

    return make
