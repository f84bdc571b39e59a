"""Speech, pictures and documents, made to order."""

import io
import os
import random
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path

import pypdf
from pypdf.generic import ContentStream, DictionaryObject, NameObject

# Read on import, since each test runs with a cleared environment.
HUB_SETTINGS = {
    "HF_HOME": str(Path.home() / ".cache/huggingface"),
    **{name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_CERT"))},
}
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
_DOWNLOAD = (
    "import sys, huggingface_hub as hub; print(*(hub.hf_hub_download('rhasspy/piper-voices', f) for f in sys.argv[1:]))"
)


@cache
def _voice(name):
    from piper import PiperVoice

    locale, speaker, quality = name.split("-")
    path = f"en/{locale}/{speaker}/{quality}/{name}.onnx"
    # In a process of its own, since this one may reach only loopback.
    command = [sys.executable, "-c", _DOWNLOAD, path, f"{path}.json"]
    return PiperVoice.load(*subprocess.check_output(command, env=HUB_SETTINGS, text=True).split())


def spoken(text, voice=VOICES[0]):
    """Opus in Ogg, as a Telegram voice note is. With no noise in the synthesis, it is the same each time."""
    import av
    import numpy as np
    from piper import SynthesisConfig

    chunks = list(_voice(voice).synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0)))
    silence = np.zeros(chunks[0].sample_rate // 3, np.int16)
    samples = np.concatenate([silence, *(part for chunk in chunks for part in (chunk.audio_int16_array, silence))])
    frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
    frame.sample_rate = chunks[0].sample_rate
    with av.open(file := io.BytesIO(), "w", format="ogg") as container:
        stream = container.add_stream("libopus", rate=48_000, layout="mono")
        stream.bit_rate = 24_000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def picture(text, skew=0, noise=0, form="JPEG"):
    """A card with some lines on it, turned by some degrees, with a share of its pixels replaced by noise."""
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("L", (1000, 140 + 64 * len(text.split("\n"))), 235)
    ImageDraw.Draw(image).multiline_text((60, 60), text, fill=30, font=ImageFont.load_default(40), spacing=24)
    image = image.rotate(skew, Image.Resampling.BICUBIC, expand=True, fillcolor=120)
    static = Image.frombytes("L", image.size, random.Random(1).randbytes(image.width * image.height))
    Image.blend(image, static, noise).save(file := io.BytesIO(), form, quality=70)
    return file.getvalue()


def docx(*paragraphs):
    """Word splits a paragraph into runs wherever it likes."""
    runs = "".join(
        f"<w:p><w:r><w:t>{text[:3]}</w:t></w:r><w:r><w:t>{text[3:]}</w:t></w:r></w:p>" for text in paragraphs
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{runs}</w:body></w:document>')
    return file.getvalue()


def pdf(text):
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    page, content = writer.add_blank_page(400, 400), ContentStream(None, None)
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
    )
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject({NameObject("/F"): font})})
    content.set_data(f"BT /F 9 Tf 9 9 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    writer.write(file)
    return file.getvalue()
