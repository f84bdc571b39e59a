"""The export that holds a user's files too: a zip of the JSON export and a folder of them."""

import zipfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import IO

from connectors.formats import archives, detection
from connectors.formats.batch import Batch
from connectors.formats.detection import ImportOptions
from store import blobs, serializers
from store.changelog import changes
from store.db.scope import Scope
from store.errors import UserError
from store.records.files import StoredFile

_RECORDS = "second-brain.json"
_MAX_RECORDS_BYTES = 100 * 2**20


def _member_name(file: StoredFile) -> str:
    return f"files/{file.id} {file.name}"


def write(scope: Scope, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(_RECORDS, serializers.export_json(scope), zipfile.ZIP_DEFLATED)
        for file in changes.find(scope, StoredFile):
            if content := blobs.get(scope, file):
                archive.writestr(_member_name(file), content)


def is_one(source: Path | IO[bytes]) -> bool:
    with suppress(*archives.DAMAGED), zipfile.ZipFile(source) as archive:
        return _RECORDS in archive.namelist()
    return False


def read(source: Path | IO[bytes], options: ImportOptions) -> Batch:
    def content_of(file: StoredFile) -> bytes | None:
        with suppress(UserError):
            content = archives.member(source, _member_name(file), blobs.MAX_BYTES)
            return content if sha256(content).hexdigest() == file.digest else None
        return None

    records = archives.member(source, _RECORDS, _MAX_RECORDS_BYTES)
    batch = detection.read_file(records, _RECORDS, options, options.local.now)
    batch.content_of = content_of
    return batch
