"""Reads the text of a PDF, a Word document or a plain file. It runs in the worker."""

import io
from time import monotonic
from xml.etree import ElementTree

from connectors.formats import archives, textfiles
from connectors.media import reader
from connectors.media.reader import MAX_TEXT, FileText
from connectors.media.worker import EngineUnavailableError
from store.errors import UserError
from store.records.files import DOCX

_MAX_PAGES, _MAX_SCANNED_PAGES = 1000, 100
_FEWEST_LETTERS = 40
"""A page with less text than this is looked at as a picture: a scanner's app may have stamped its name on it."""
_MAX_XML_BYTES = 30 * 2**20
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_GAPS = {f"{_WORD}p": "\n", f"{_WORD}br": "\n", f"{_WORD}tab": " "}


def read(content: bytes, media_type: str, seconds: float) -> FileText:
    if media_type == "application/pdf":
        found = _read_pdf(content, monotonic() + seconds)
    else:
        found = FileText(_read_docx(content) if media_type == DOCX else textfiles.decode(content))
    if "\0" in found.text:
        raise UserError("It is not text, whatever its name says.")
    if len(found.text) > MAX_TEXT:
        return FileText(found.text[:MAX_TEXT], f"Only its first {MAX_TEXT:,} characters can be searched.")
    return found


def _read_docx(content: bytes) -> str:
    def has_text(name: str) -> bool:
        return name.startswith(("word/document", "word/header", "word/footer", "word/footnotes"))

    parts = [xml for _, xml in archives.members(content, has_text, _MAX_XML_BYTES) if xml]
    elements = (element for xml in parts for element in ElementTree.fromstring(xml).iter())
    pieces = (element.text if element.tag == f"{_WORD}t" else _WORD_GAPS.get(element.tag) for element in elements)
    return "".join(filter(None, pieces)).strip()


def _read_pdf(content: bytes, deadline: float) -> FileText:
    import pypdf

    try:
        document = pypdf.PdfReader(io.BytesIO(content))
        pages = [page.extract_text().replace("\0", "") for page in document.pages[:_MAX_PAGES]]
        scanned = [at for at, text in enumerate(pages) if len(text) < _FEWEST_LETTERS and document.pages[at].images]
    except Exception:  # A damaged file makes the parser raise anything at all.
        raise UserError("It is a PDF that is damaged or has a password.") from None
    remark = f"Only its first {_MAX_PAGES:,} pages can be searched." if len(document.pages) > _MAX_PAGES else None
    for count, number in enumerate(scanned):
        if count == _MAX_SCANNED_PAGES:
            return FileText("\n".join(pages), f"Only its first {_MAX_SCANNED_PAGES} scanned pages can be searched.")
        if monotonic() > deadline:
            return FileText("\n".join(pages), "I'm still reading it.", is_final=False)
        try:
            pages[number] = _read_scanned_page(content, number) or pages[number]
        except EngineUnavailableError as error:
            return FileText("\n".join(pages), str(error), is_final=False)
    return FileText("\n".join(pages), remark)


def _read_scanned_page(content: bytes, number: int) -> str:
    reader.require("ocr")
    import pypdfium2

    from connectors.media import pictures

    with pypdfium2.PdfDocument(content) as document:
        page = document[number]
        return pictures.read_image(page.render(scale=pictures.LONGEST_SIDE / max(page.get_size())).to_pil())
