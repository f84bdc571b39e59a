"""Finding, sending, naming and attaching files."""

from dataclasses import replace

from pydantic import Field

from gateway.base import Arguments, ById, Call, NoMatchError, Reply, change_receipt, say
from gateway.language import words
from gateway.language.commands import Command
from gateway.language.intents import Target
from gateway.references import resolve
from gateway.references.choices import choices
from gateway.references.paging import Paged, load_page, page_reply
from gateway.references.resolve import RecordHit
from gateway.registry import action
from store import blobs
from store.messages.lists import list_item
from store.messages.wording import pluralize
from store.records import files
from store.records.base import Ref
from store.records.files import FilePatch, StoredFile, format_size
from store.search import index
from store.search.listing import Filters
from store.text import first_line

_MOST_CHOICES = 10
_KIND_WORDS = words.word_set("file files photo photos pic pics picture pictures image document doc pdf scan copy")


def _sending(call: Call, found: list[StoredFile]) -> Reply:
    reply = say(*(file.describe(call.local) for file in found), about=tuple(found))
    where = ("It is on the web page, under Library.",) if call.channel == "terminal" else ()
    return replace(reply, lines=(*reply.lines, *where), files=tuple(file.id for file in found))


def _in_view(call: Call) -> list[StoredFile]:
    """Return the files that "it" means: those of the message pointed at, or of what we have just spoken of."""
    refs = call.recent[0] if call.recent and call.is_fresh else ()
    own = [hit.record for hit in resolve.load(call, refs) if isinstance(hit.record, StoredFile)]
    return files.sent_in(call.scope, call.shared) or own or files.attached_to(call.scope, refs[:_MOST_CHOICES])


def _named(call: Call, text: str) -> list[StoredFile]:
    """Find files by their name or caption, else by what they are attached to, else by their text."""
    scope, terms = call.scope, [word for word in text.split() if word.lower() not in words.SMALL_WORDS]
    telling = [word for word in terms if word.lower() not in _KIND_WORDS]
    if not telling:
        return _in_view(call) if terms or text.lower() in words.PRONOUNS else []
    refs = index.matching(scope, terms, [StoredFile.KIND], 50, every=True)
    refs = refs or index.matching(scope, telling, [StoredFile.KIND], 50, every=True)
    found = [hit.record for hit in resolve.load(call, refs) if isinstance(hit.record, StoredFile)]
    exact = [file for file in found if text.casefold() in (file.name.casefold(), file.caption.casefold())]
    titled = [file for file in found if resolve.has_all(" ".join(telling), file.but(text=""))]
    holders = index.matching(scope, telling, files.HOLDERS, _MOST_CHOICES, every=True)
    return exact or titled or files.attached_to(scope, holders) or found


class Send(Arguments):
    text: str = Field("it", description="Its name, its caption or some of its words.")
    ids: tuple[int, ...] = ()


@action("files.send", "read")
def send(call: Call, args: Send) -> Reply:
    """Send the user one of their files."""
    found = [call.record(StoredFile, number) for number in args.ids] or _named(call, args.text)
    if not found:
        raise NoMatchError(say(f"I have no file that fits “{first_line(args.text)}”."))
    is_one_set = found[0].album and all(file.album == found[0].album for file in found)
    if args.ids or len(found) == 1 or is_one_set:
        return _sending(call, found)
    shown = sorted(found, key=lambda file: file.at, reverse=True)[:_MOST_CHOICES]
    return choices(call, "Which one?", [(RecordHit(file), send.name, {"ids": [file.id]}) for file in shown])


def with_files(call: Call, reply: Reply) -> Reply:
    """Complete an answer about one record: a file comes with it, and another record's files are offered."""
    if len(reply.about) != 1:
        return reply
    if reply.about[0].kind == StoredFile.KIND:
        return replace(reply, files=(reply.about[0].id,))
    if not (attached := files.attached_to(call.scope, reply.about)[:_MOST_CHOICES]):
        return reply
    offer = send.offer(f"Send {pluralize(len(attached), 'file')}", ids=[file.id for file in attached])
    lines = (*reply.lines, *(file.describe(call.local) for file in attached))
    return replace(reply, lines=lines, offers=(*reply.offers, offer), outside=True)


@action("files.list", "read", commands=(Command("files"),))
def list_(call: Call, args: Paged) -> Reply:
    """List the files, newest first, and say how much room they take."""
    page, total = load_page(call.scope, StoredFile, Filters(), args)
    if not page:
        raise NoMatchError(say("No files yet. Send me a photo or a document."))
    title = f"Files · {format_size(blobs.used_bytes(call.scope))} of {format_size(call.site.file_quota)}"
    return page_reply(title, [list_item(file, call.local) for file in page], list_.name, args, total)


class Update(ById):
    title: str = Field(min_length=1)


@action("files.update", "write")
def update(call: Call, args: Update) -> Reply:
    """Give a file a caption, by which it then goes."""
    file = call.record(StoredFile, args.id)
    return change_receipt(call.local, file, files.update(call.scope, file, FilePatch.of(caption=args.title)))


class Attach(Arguments):
    target: Target = Target()
    file: str = "it"
    ids: tuple[int, ...] = ()
    holder: Ref | None = None


@action("files.attach", "write")
def attach(call: Call, args: Attach) -> Reply:
    """Attach the file that was just sent, or a named one, to a note, task, event, contact or reminder."""
    found = [call.record(StoredFile, number) for number in args.ids] or _named(call, args.file)
    if not found:
        raise NoMatchError(say("I see no such file. Send it, and then say what to attach it to."))
    hits = resolve.load(call, [args.holder]) if args.holder else _holders(call, args.target)
    if not hits:
        raise NoMatchError(say(f"I can't find “{args.target.said or 'that'}”, so nothing is attached."))
    if hits[1:]:
        ids = [file.id for file in found]
        options = [(hit, attach.name, {"ids": ids, "holder": hit.record.ref}) for hit in hits[:_MOST_CHOICES]]
        return choices(call, "Attach it to which?", options)
    holder = hits[0].record
    for file in found[:_MOST_CHOICES]:
        files.attach(call.scope, file, holder.ref)
    names = found[0].label if len(found) == 1 else pluralize(len(found[:_MOST_CHOICES]), "file")
    return replace(say(f"Attached {names} to:", holder.describe(call.local), about=(holder,)), outside=True)


def _holders(call: Call, target: Target) -> list[RecordHit]:
    if target.words or target.when:
        hits = resolve.resolve(call, target, files.HOLDERS).sure
    else:
        spoken_of = ([ref for ref in about if ref.kind in files.HOLDERS] for about in call.recent[:3])
        hits = resolve.load(call, next(filter(None, spoken_of), []))
    return list({hit.record.ref: hit for hit in hits}.values())
