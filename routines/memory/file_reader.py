"""Gives a file its text: while its sender waits, or in a job if that was not possible."""

from datetime import timedelta

from connectors.media import reader
from connectors.media.reader import FileText
from connectors.media.worker import EngineUnavailableError, WorkerTimeoutError
from connectors.models.messages import ModelError
from connectors.models.metered import Caller, Models
from routines.scheduler.job_run import JobRun
from store import blobs
from store.changelog import changes
from store.db.scope import Scope
from store.errors import StoreError, UserError
from store.messages.model import Incoming
from store.queues import inbox, jobs
from store.records.files import StoredFile
from store.text import clean_text

_JOB_SECONDS = 780
"""Within the cap of the job's lane."""
_RETRY_AFTER = timedelta(minutes=30)
_STILL_READING = "I'm still reading it."
_VOICE_IS_OFF = "Listening is switched off here. The owner can switch it on with SECONDBRAIN_TRANSCRIBE_MODEL."


def read(models: Models, caller: Caller, file: StoredFile, content: bytes, *, seconds: float) -> FileText:
    """Read what can be read of a file. A caller with a turn is waiting for it. Raises ModelError for a provider's."""
    is_awaited = caller.turn is not None
    try:
        if file.is_recording and not models.has("transcribe"):
            reader.require("voice")
            return FileText(remark=_VOICE_IS_OFF, is_final=False)
        if file.is_recording:
            return FileText(
                clean_text(models.transcribe(caller, content, local_seconds=None if is_awaited else seconds))
            )
        if not reader.is_readable(file.media_type):
            return FileText()
        found = models.media.read(content, file.media_type, seconds=seconds, is_awaited=is_awaited)
        return FileText(clean_text(found.text), found.remark, found.is_final)
    except EngineUnavailableError as error:
        return FileText(remark=str(error), is_final=False)
    except WorkerTimeoutError:
        return FileText(file.text, _STILL_READING, is_final=not (is_awaited or models.is_stopping))
    except StoreError:
        raise
    except UserError as error:
        return FileText(remark=f"I can't read it. {error}")


def run(run: JobRun) -> None:
    with run.read() as scope:
        file = changes.get(scope, StoredFile, run.job.record_id)
        content = blobs.get(scope, file) if file else None
    try:
        caller = Caller(run.job.user_id)
        found = read(run.models, caller, file, content, seconds=_JOB_SECONDS) if file and content else FileText()
    except ModelError as error:
        found = FileText(is_final=error.reason == "rejected")
    is_out_of_time = bool(found.text) and found.remark == _STILL_READING  # Another try would get no further.
    with run.write() as scope:
        file = changes.get(scope, StoredFile, run.job.record_id)
        is_done = file is None or found.is_final or is_out_of_time
        jobs.schedule(scope, jobs.READ_FILE, run.job.record_id, None if is_done else scope.now + _RETRY_AFTER)
        if file and file.is_dictation and found.text:
            _dictate(scope, file, found.text)
        if file:
            text, is_dictation = found.text or file.text, file.is_dictation and not is_done
            changes.save(scope, file.but(text=text, is_read=is_done, is_dictation=is_dictation))


def _dictate(scope: Scope, recording: StoredFile, text: str) -> None:
    """Queue a voice note's words as of when they were spoken. As a reply to it, their "it" can mean nothing newer."""
    incoming = Incoming(text=text, sent_at=recording.at, reply_to=recording.message_id, heard=True)
    turn = inbox.turn_for_message(scope, "telegram", recording.message_id)
    if original := inbox.original_message(scope, turn) if turn else None:
        incoming = incoming.but(speaker_id=original.speaker_id, thread=original.thread)
    if incoming.speaker_id or not scope.is_group:  # What a group may not ask for is refused by its having a speaker.
        inbox.add(scope, "telegram", incoming)
