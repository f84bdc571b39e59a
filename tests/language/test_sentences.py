"""The sentence files check themselves."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from gateway.actions.catalog import ACTIONS
from gateway.language import commands, matching
from gateway.language.text import Text
from store.wording import Local

LOCAL = Local(datetime(2027, 3, 10, 12, tzinfo=UTC), ZoneInfo("Europe/London"))


@pytest.mark.parametrize("sentence", matching.sentences(), ids=lambda sentence: sentence.examples[0])
def test_examples_reach_their_own_sentence_and_use_every_template(sentence):
    matches = {example: matching.match(Text(commands.read(example), LOCAL)) for example in sentence.examples}
    assert {
        example: found and found.template
        for example, found in matches.items()
        if not found or found.sentence is not sentence
    } == {}
    assert set(sentence.say) - {found.template for found in matches.values()} == set()
    for found in matches.values():
        ACTIONS[found.intent.action].arguments.model_validate(found.intent.arguments)
