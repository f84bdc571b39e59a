"""Opt-in tests against a real llama.cpp server. docs/model.md says how to run them."""

import os
import re

import pytest

from bot.settings import from_values
from tests.support.user import User

# Read on import, since each test runs with a cleared environment.
LLAMA = os.environ.get("TEST_LLAMA_URL")


@pytest.mark.skipif(not LLAMA, reason="set TEST_LLAMA_URL to a llama.cpp server on 127.0.0.1")
@pytest.mark.parametrize("provider", ["compatible", "openai", "anthropic"])
def test_a_real_llama_cpp_server_answers(provider):
    addresses = {
        "OPENAI_BASE_URL": f"{LLAMA}/v1",
        "ANTHROPIC_BASE_URL": LLAMA,
        "OPENAI_API_KEY": "k",
        "ANTHROPIC_API_KEY": "k",
    }
    user = User(
        models=from_values(
            {"SECONDBRAIN_MODEL": f"{provider}:m", "SECONDBRAIN_MODEL_SECONDS": "300", **addresses}
        ).models
    )
    # A model this small may say anything. A failure would have brought the local choices instead.
    assert user.ask("what is the capital of France?")
    assert user.buttons == []
    assert re.search(rf"chat, {provider}:m: 1 call, [\d,]+ tokens", user.ask("/usage"))
