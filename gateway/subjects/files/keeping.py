"""Keeping the files that a message or an upload brings."""

from dataclasses import replace

from gateway.base import Arguments, Call, Reply, say
from gateway.registry import action
from store import blobs
from store.changelog import changes
from store.errors import ActionError
from store.patches import Long
from store.records import files
from store.records.base import Ref
from store.records.files import StoredFile, Upload


class Keep(Arguments):
    caption: Long = ""


def _store(call: Call, upload: Upload, caption: str) -> tuple[StoredFile, bool]:
    """Return the file's record, and whether the user had the same bytes from another message."""
    scope, file = call.scope, upload.file
    if upload.refusal:
        raise ActionError(upload.refusal)
    blobs.put(scope, upload.content, call.site.file_quota)
    same = changes.find(scope, StoredFile, digest=file.digest)
    known = next((other for other in same if other.space_id in (None, scope.user_id)), None)
    if known is None:
        return changes.save(scope, file.but(caption=caption)), False
    origin = {"message_id": file.message_id, "album": file.album, "source": file.source or known.source}
    return changes.save(
        scope, known.but(caption=caption or known.caption, **origin)
    ), known.message_id != file.message_id


@action("files.keep", "write")
def keep(call: Call, args: Keep) -> Reply:
    """Keep the files that have just been sent. Running it again for the same message adds nothing."""
    if not call.uploads:
        return _after_edit(call, args.caption)
    lines, remarks, kept = list[str](), list[str](), list[StoredFile]()
    for upload in call.uploads:
        try:
            file, is_known = _store(call, upload, args.caption)
        except ActionError as error:
            source = upload.file.source
            remarks.append(f"⚠️ I haven't kept {(source.name if source else upload.file.name) or 'that'}. {error}")
            continue
        kept.append(file)
        lines.append(f"{file.describe(call.local)} · {'I had that already' if is_known else 'kept'}")
        remarks += [upload.remark] if upload.remark else []
    return replace(say(*lines, *dict.fromkeys(remarks), about=tuple(kept)), outside=True)


class UploadOne(Keep):
    attach_to: Ref | None = None


@action("files.upload", "write")
def upload_one(call: Call, args: UploadOne) -> Reply:
    """Keep a file from the page or the API, or refuse it."""
    (upload,) = call.uploads
    file, _ = _store(call, replace(upload, file=upload.file.but(message_id=f"upload:{call.scope.turn}")), args.caption)
    file = files.attach(call.scope, file, args.attach_to) if args.attach_to else file
    return replace(say(f"{file.describe(call.local)} · kept", about=(file,)), data=file.shape(call.local))


def _after_edit(call: Call, caption: str) -> Reply:
    """Give a file its edited caption. It stays, whatever becomes of the rest that its message made."""
    kept = [changes.save(call.scope, file.but(caption=caption)) for file in files.sent_in(call.scope, call.shared)]
    call.replacing[:] = [ref for ref in call.replacing if ref.kind != StoredFile.KIND]
    return (
        say(*(file.describe(call.local) for file in kept), about=tuple(kept)) if kept else say("That file isn't kept.")
    )
