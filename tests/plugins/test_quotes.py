from datetime import timedelta

import pytest

from tests.support.fake_services import Markets


@pytest.fixture
def markets(owner):
    with Markets() as fake:
        settings = (f"rates_url {fake.url}", f"shares_url {fake.url}", "finnhub_key right", "on")
        owner.ask(*(f"/plugins quotes {setting}" for setting in settings))
        yield fake


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("100 usd in eur", "100 USD = 90 EUR · reference rate of yesterday"),
        ("convert $1,200.50 to GBP", "1,200.50 USD = 960.40 GBP"),
        ("how much is £5k in yen?", "5,000 GBP = 937,500 JPY"),
        ("how many euros is 20 dollars", "20 USD = 18 EUR"),
        ("what's the pound to euro exchange rate", "1 GBP = 1.125 EUR"),
        ("the inn wants 30,000 yen a night, what's that in pounds?", "30,000 JPY = 159.90 GBP"),
        ("how many yen do I get for a dollar", "1 USD = 150 JPY"),
        ("£20 in $", "20 GBP = 25 USD"),
        ("how's apple stock looking", "AAPL: 190.50"),
        ("give me a shout if apple shares hit $150", "Watching for AAPL below 150"),
        ("ping me if eur/gbp goes under 0.8", "Watching for EUR/GBP below 0.8"),
        ("/quote EUR/USD", "EUR/USD: 1.111"),
        ("what's AAPL at", "AAPL: 190.50 · +1.1% on the day"),
        ("BRK.B share price", "BRK.B: 480"),
        ("what's Apple's stock price?", "AAPL: 190.50"),
        ("/quote ZZZZ", "no price for ZZZZ"),
        ("10 usd in zar", "no rate from USD to ZAR"),
        ("tell me when AAPL goes above 100", "above that already"),
    ],
)
def test_questions(owner, markets, text, expected):
    assert expected in owner.ask(text)


@pytest.mark.parametrize(
    "text",
    [
        "convert the garage to an office",
        "5 pounds in kilos",
        "ask Tom about the Tesco share price",
        "tell me when the kettle goes above 90",
    ],
)
def test_other_sentences_of_the_same_shape_ask_no_service(owner, markets, text):
    owner.say(text)
    assert markets.requests == []


def test_a_watch_reports_once_and_one_that_fails_costs_the_others_nothing(owner, markets):
    assert "Watching for AAPL above 200" in owner.ask("tell me when AAPL goes above $200")
    assert "EUR/GBP below 0.85" in owner.ask("let me know if the euro drops below 0.85 pounds")
    markets.prices, markets.per_dollar["GBP"] = {}, 0.75
    owner.run_until(owner.now + timedelta(hours=1))
    passed, failing = owner.texts("quotes")
    assert (passed[:32], failing) == ("📈 EUR/GBP is below 0.85: 0.8333 ", "⚠️ Quotes: Finnhub has no price for AAPL.")
    assert owner.ask("stop watching aapl") == "📈 No longer watching for AAPL above 200."


def test_shares_say_what_they_need(owner, markets):
    assert "need a free key" in owner.ask("/plugins quotes finnhub_key", "/quote AAPL")
