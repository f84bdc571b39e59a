"""Tells a medicine by its name."""

import re

from gateway.language import words
from store.search.similarity import plain_words

GENERIC = words.word_set("pill pills tablet tablets med meds medication medications medicine medicines dose doses tabs")
_KINDS = words.word_set(
    """antibiotic antibiotics painkiller painkillers antihistamine antihistamines antidepressant antidepressants
    vitamin vitamins multivitamin supplement supplements inhaler insulin iron magnesium zinc creatine aspirin ritalin
    adderall vyvanse melatonin tylenol advil nurofen panadol calpol aleve benadryl warfarin lithium capsule capsules
    injection drops steroid steroids antacid"""
)
_NAME = re.compile(
    r"\w*(?:amol|ophen|profen|oxen|pril|sartan|statin|formin|azole|cillin|[mc]ycin|cycline|olol|dipine|oxetine|raline"
    r"|tyline|roxine|azepam|irizine|tadine|codeine|triptan|opram|pentin|isolone|isone|adol|\dmg)"
)
_MEMBERS = {
    "antibiotic": "cillin|mycin|cycline|floxacin|cefalexin|trimethoprim",
    "painkiller": "amol|ophen|profen|naproxen|aspirin|codeine|tramadol",
    "antihistamine": "irizine|tadine|fexofenadine",
    "antidepressant": "oxetine|sertraline|opram|triptyline",
    "statin": "statin",
}
_TAKING = words.word_set("took taken had popped used swallowed injected applied did done gave given put puffed drank")


def is_named(text: str) -> bool:
    return any(word in GENERIC or word in _KINDS or _NAME.fullmatch(word) for word in plain_words(text))


def is_habit(title: str) -> bool:
    """Whether a habit is to take a medicine. "Take my Elvanse" is, though that name is unknown."""
    return is_named(title) or re.fullmatch(r"(?i)take (?:my )?\w+", title) is not None


def is_of_kind(kind: str, title: str) -> bool:
    """Whether a title names a medicine of a kind, such as "antibiotics"."""
    names = _MEMBERS.get(kind.removesuffix("s"))
    return names is not None and re.search(rf"(?i)(?:{names})\b", title) is not None


def is_taking(verb: str) -> bool:
    """Whether a past tense says that a dose was taken, as opposed to ordered or collected."""
    return verb in _TAKING
