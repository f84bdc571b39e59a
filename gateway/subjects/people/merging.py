"""Joining contacts that are one person."""

from gateway.base import NEVER_MIND, Arguments, Call, NoMatchError, Reply, say
from gateway.references import resolve
from gateway.registry import action
from routines.sync import contact_merge
from store.changelog import changes
from store.messages.model import Offer
from store.messages.wording import pluralize
from store.records.people import ContactIndex, Person
from store.search.similarity import plain_words
from store.values import Internal

_MOST_AT_ONCE, _MOST_GROUPS = 4, 8
_EXAMPLE = "To join two, say “merge contacts Ana Silva and Anna S”."


class Merge(Arguments):
    name: str | None = None
    other: str | None = None
    ids: Internal[tuple[int, ...]] = ()
    in_view: Internal[bool] = False
    """The user said "these"."""
    confirm: Internal[bool] = False
    """The words were a remark or a question, so it takes a tap."""


@action("people.merge", "write", tool=True)
def merge(call: Call, args: Merge) -> Reply:
    """Join two named contacts into one, keeping every detail. With no names, offer the likely duplicates."""
    if args.ids:
        return _join(call, [call.record(Person, person_id) for person_id in args.ids])
    if args.name and args.other:
        named = {name: resolve.contacts(call, name) for name in (args.name, args.other)}
    else:
        named = {args.name: _with_every_word(call, args.name)} if args.name else {}
    if missing := [name for name, matches in named.items() if not matches]:
        raise NoMatchError(say(f"I have no contact called “{missing[0]}”, so nothing has changed."))
    people = list({person.id: person for matches in named.values() for person in matches}.values())
    if len(people) == 1:
        return say(f"I have only one contact like that: {people[0].describe(call.local)}", about=(people[0],))
    people = people or (_in_view(call) if args.in_view else [])
    groups = contact_merge.duplicates(people or changes.find(call.scope, Person))
    is_plain = groups or all(len(matches) == 1 for matches in named.values())
    return _join(call, people) if len(people) == 2 and is_plain and not args.confirm else _offer(call, groups, people)


def _with_every_word(call: Call, name: str) -> list[Person]:
    candidates = ContactIndex(call.scope).matching(name)
    return [person for person in candidates if set(plain_words(name)) <= set(plain_words(person.name))]


def _in_view(call: Call) -> list[Person]:
    """List the contacts of our last message, or if it showed only one, of the last two."""
    shown = [[ref for ref in refs if ref.kind == Person.KIND] for refs in call.recent[:2] if call.is_fresh]
    refs = shown[0] if shown and len(shown[0]) != 1 else [ref for refs in shown for ref in refs]
    people = [person for ref in dict.fromkeys(refs) if (person := changes.get(call.scope, Person, ref.id))]
    return people if people[1:] else []


def _join(call: Call, people: list[Person]) -> Reply:
    joined = contact_merge.join(call.scope, people)
    return say(
        f"Merged {pluralize(len(people), 'contact')} into one:", *joined.describe_fully(call.scope), about=(joined,)
    )


def _offer(call: Call, groups: list[list[Person]], asked_about: list[Person]) -> Reply:
    """Show groups that may each be one person, with a button to join each."""
    groups = groups or ([asked_about] if 1 < len(asked_about) <= _MOST_AT_ONCE else [])
    if not groups:
        return say(f"I see no duplicates, so nothing has changed. {_EXAMPLE}")
    lines, offers = ["Nothing has changed yet. Are these the same person?"], []
    for number, group in enumerate(groups[:_MOST_GROUPS], 1):
        lines += ["", *(f"{number}. {person.describe(call.local)}" for person in group)]
        arguments = {"ids": [person.id for person in group]}
        offers.append(
            Offer(
                f"Merge {number}. {max((person.name for person in group), key=len)}", merge.name, arguments, alone=True
            )
        )
    more = [f"…and {len(groups) - _MOST_GROUPS} more. Ask again when these are done."] if groups[_MOST_GROUPS:] else []
    shown = tuple(person for group in groups[:_MOST_GROUPS] for person in group)
    return say(*lines, *more, offers=(*offers, NEVER_MIND), about=shown)
