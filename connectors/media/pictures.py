"""Reads the text in pictures with RapidOCR, whose wheel holds its models. It runs in the worker."""

import io
from functools import cache
from math import atan2, cos, sin
from statistics import median
from typing import Any

from PIL import Image, ImageOps

from store.errors import UserError

MAX_PIXELS = 50_000_000
LONGEST_SIDE = 2000
_TOO_LARGE = f"It is over the limit of {MAX_PIXELS // 10**6} megapixels for reading."


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR()


def read_picture(content: bytes) -> str:
    try:
        picture = Image.open(io.BytesIO(content), formats=("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP"))
    except Image.DecompressionBombError:
        raise UserError(_TOO_LARGE) from None
    if picture.width * picture.height > MAX_PIXELS:
        raise UserError(_TOO_LARGE)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    return read_image(Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright))


def read_image(image: Image.Image) -> str:
    result = _engine()(image.convert("RGB"))
    return _in_reading_order(list(zip(result.boxes.tolist(), result.txts, strict=True))) if result.txts else ""


def _in_reading_order(pieces: list[tuple[list[list[float]], str]]) -> str:
    """Join pieces of text into lines, along the slant that most of them have. A box's corners run clockwise."""
    slant = median(atan2(box[1][1] - box[0][1], box[1][0] - box[0][0]) for box, _ in pieces)
    placed = []
    for box, text in pieces:
        downs = [y * cos(slant) - x * sin(slant) for x, y in box]
        across = box[0][0] * cos(slant) + box[0][1] * sin(slant)
        placed.append((sum(downs) / 4, max(downs) - min(downs), across, text))
    lines: list[list[tuple[float, str]]] = []
    line_at = float("-inf")
    for down, height, across, text in sorted(placed):
        if down - line_at > height / 2:
            lines.append([])
            line_at = down
        lines[-1].append((across, text))
    return "\n".join(" ".join(text for _, text in sorted(line)) for line in lines)
