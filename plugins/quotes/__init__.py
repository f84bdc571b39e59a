"""Exchange rates from Frankfurter, which needs no key, and share prices from Finnhub, which needs a free one."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from plugins.quotes import words
from secondbrain import Button, Context, Plugin, PluginError, Reply, Setting, UnavailableError

plugin = Plugin(
    "Quotes",
    "It asks Frankfurter for exchange rates and Finnhub for share prices, and can watch either.",
    settings=[
        Setting("finnhub_key", "For share prices. It is free at finnhub.io.", secret=True),
        Setting("rates_url", "For a server of your own.", default="https://api.frankfurter.dev"),
        Setting("shares_url", "For a proxy.", default="https://finnhub.io/api"),
    ],
)

_MOST_WATCHES = 20
_TELL = "(tell me|let me know|message me|ping me|alert me|notify me|warn me) (when|if|once)"
_RISES = "(goes|rises|gets|climbs|is) (above|over|past)"
_FALLS = "(goes|falls|drops|dips|is) (below|under)"


def _text_that(read: Callable[[str], object]) -> AfterValidator:
    return AfterValidator(lambda text: read(text) and text)


Currency = Annotated[str, AfterValidator(words.read_currency)]
Amount = Annotated[str, _text_that(words.read_amount)]
Level = Annotated[str, BeforeValidator(str), _text_that(words.read_money)]
Watched = Annotated[str, AfterValidator(words.read_watched)]
# One word, or up to three with capitals. More would be a sentence about a share, and is not to be sent anywhere.
Company = Annotated[str, Field(pattern=r"^(\S+|[A-Z]\S*( [A-Z&]\S*){1,2})$", max_length=40)]
Ticker = Annotated[str, Field(pattern=words.TICKER)]


@dataclass(frozen=True)
class _Quote:
    name: str
    price: float
    detail: str


def _format(number: float) -> str:
    return f"{number:,.2f}".removesuffix(".00") if number >= 10 else f"{number:.4g}"


def _rate(context: Context, base: str, quote: str) -> _Quote:
    if base == quote:
        raise PluginError("Those are the same currency.")
    response = context.request(
        "GET", f"{context.settings['rates_url']}/v2/rates", params={"base": base, "quotes": quote}
    )
    if response.status != 200 or not (rows := response.json()):
        raise PluginError(f"Frankfurter has no rate from {base} to {quote}.")
    return _Quote(
        f"{base}/{quote}",
        float(rows[0]["rate"]),
        f"reference rate of {context.format_time(date.fromisoformat(rows[0]['date']))}",
    )


def _finnhub(context: Context, path: str, **params: str) -> Any:
    if not (key := context.settings["finnhub_key"]):
        raise PluginError("Share prices need a free key from finnhub.io. Send: /plugins quotes finnhub_key …")
    response = context.request(
        "GET", f"{context.settings['shares_url']}/v1/{path}", params=params, headers={"X-Finnhub-Token": key}
    )
    if response.status == 401:
        raise PluginError("Finnhub refuses the key. Send a new one: /plugins quotes finnhub_key …")
    if response.status != 200:
        raise PluginError("Finnhub would not give that. Its free plan has only shares listed in the United States.")
    return response.json()


def _share(context: Context, symbol: str) -> _Quote:
    quote = _finnhub(context, "quote", symbol=symbol)
    if not quote.get("c"):  # An unknown symbol gets zeros, not an error.
        raise PluginError(f"Finnhub has no price for {symbol}.")
    change = f"{quote['dp']:+.1f}% on the day, " if quote.get("dp") is not None else ""
    return _Quote(
        symbol, float(quote["c"]), f"{change}as of {context.format_time(datetime.fromtimestamp(quote['t'], UTC))}"
    )


def _symbol(context: Context, name: str) -> str:
    """Return a ticker or a pair as it is, and look up a company's name."""
    with suppress(ValueError):
        return words.read_watched(name)
    if not (found := _finnhub(context, "search", q=re.sub("['’]s$", "", name), exchange="US").get("result")):
        raise PluginError(f"Finnhub has no share called “{name}”.")
    return str(found[0]["symbol"])


def _quote(context: Context, name: str) -> _Quote:
    return _rate(context, *name.split("/")) if "/" in name else _share(context, name)


@plugin.action(
    read_only=True,
    tool=True,
    sentences=[
        "[whats|what is|how much (is|are)|convert] {amount} [worth] (in|to|into) {to}",
        "how many {to} (is|are|in|for|to) {amount}",
        "[whats|what is] [the] ([exchange] rate [for|from|of] {amount} (to|in|against) {to}"
        "|{amount} (to|against) {to} [exchange] rate)",
    ],
)
def convert(context: Context, amount: Amount, to: Currency) -> str:
    """Convert an amount such as "100 USD" to another currency."""
    number, base = words.read_amount(amount)
    rate = _rate(context, base, to)
    return f"💱 {_format(number)} {base} = {_format(number * rate.price)} {to} · {rate.detail}"


@plugin.action(
    command="quote",
    read_only=True,
    tool=True,
    sentences=[
        "[whats|what is|check] [the] ({name} (share|stock) price|(share|stock) price (of|for) {name})",
        "(how is|hows|how are) {name} (stock|shares) doing",
    ],
)
def price(context: Context, name: Company) -> str:
    """Give the price of a share, by its ticker or its company's name, or the rate of a pair such as EUR/USD."""
    name = _symbol(context, name)
    if name.endswith("/"):
        raise PluginError(f"Against what? Try: /quote {name}USD")
    quote = _quote(context, name)
    return f"📈 {quote.name}: {_format(quote.price)} · {quote.detail}"


@plugin.action(read_only=True, sentences=["(whats|what is|where is|wheres) {ticker} (trading at|at)"])
def ticker_price(context: Context, ticker: Ticker) -> str | None:
    """Give a price, unless the capitals turn out to be something else."""
    try:
        return price(context, ticker)
    except UnavailableError:
        raise
    except PluginError:
        return None


@plugin.action(read_only=True, guesses=["{text}"])
def convert_in_words(context: Context, text: Annotated[str, _text_that(words.read_conversion)]) -> str:
    return convert(context, *words.read_conversion(text))


@plugin.action(read_only=True, guesses=["{text}"])
def price_in_words(context: Context, text: Annotated[str, _text_that(words.read_share)]) -> str:
    return price(context, words.read_share(text))


def _is_past(watch: dict[str, Any], value: float) -> bool:
    return bool(value > watch["level"] if watch["side"] == "above" else value < watch["level"])


def _describe(watch: dict[str, Any]) -> str:
    return f"{watch['name']} {watch['side']} {_format(watch['level'])}"


def _watch(context: Context, name: str, side: str | None, level: str) -> str:
    number, currency = words.read_money(level)
    if name.endswith("/") and currency is None:
        raise PluginError(f"{name[:-1]} against what? Say, for example: tell me when {name}USD goes {side} {number:g}")
    quote = _quote(context, name + (currency or "") if name.endswith("/") else name)
    side = side or ("above" if number > quote.price else "below")
    watch = {"name": quote.name, "side": side, "level": number}
    if _is_past(watch, quote.price):
        return f"{quote.name} is {side} that already, at {_format(quote.price)}, so I have set no watch."
    if len(context.storage) >= _MOST_WATCHES:
        raise PluginError(f"You have {_MOST_WATCHES} watches, which is the most. /quotes can drop one.")
    context.storage[_describe(watch)] = watch | {"since": context.now}
    return f"📈 Watching for {_describe(watch)}. It is {_format(quote.price)} now."


@plugin.action(tool=True, sentences=[f"{_TELL} {{name}} [stock|shares] {_RISES} {{level}}"])
def watch_above(context: Context, name: Watched, level: Level) -> str:
    """Tell the user once when a ticker, or a pair such as EUR/USD, rises above a level."""
    return _watch(context, name, "above", level=level)


@plugin.action(tool=True, sentences=[f"{_TELL} {{name}} [stock|shares] {_FALLS} {{level}}"])
def watch_below(context: Context, name: Watched, level: Level) -> str:
    """Tell the user once when a ticker, or a pair such as EUR/USD, falls below a level."""
    return _watch(context, name, "below", level=level)


@plugin.action(sentences=["{text}"])
def watch_in_words(context: Context, text: Annotated[str, _text_that(words.read_watch)]) -> str:
    name, side, level = words.read_watch(text)
    return _watch(context, _symbol(context, name), side, level=level)


@plugin.action(sentences=["stop watching {name}"])
def unwatch(context: Context, name: str) -> str | None:
    """Drop a watch, or all those on one ticker or pair."""
    dropped = [key for key, watch in context.storage.items() if name.upper() in (key.upper(), watch["name"])]
    for key in dropped:
        del context.storage[key]
    return f"📈 No longer watching for {', '.join(dropped)}." if dropped else None


@plugin.action(command="quotes", read_only=True, sentences=["[show [me]|list|what are] my price (watches|alerts)"])
def list_watches(context: Context) -> Reply:
    """List the watches."""
    text = "\n".join(f"📈 {key}" for key in context.storage) or "No watches. Say: tell me when AAPL goes above 250"
    return Reply(text, [Button(f"Stop {key}", unwatch, name=key) for key in context.storage])


@plugin.tick(every=timedelta(minutes=15))
def check_watches(context: Context) -> None:
    """Report each watch that has been passed, once. One that cannot be checked costs the others nothing."""
    watches, quotes, errors = dict(context.storage.items()), {}, []
    for name in dict.fromkeys(watch["name"] for watch in watches.values()):
        try:
            quotes[name] = _quote(context, name)
        except PluginError as error:
            errors.append(error)
    if errors and not quotes:
        raise errors[0]
    for key, watch in watches.items():
        if (quote := quotes.get(watch["name"])) and _is_past(watch, quote.price):
            context.notify(
                f"📈 {quote.name} is {watch['side']} {_format(watch['level'])}: "
                f"{_format(quote.price)} · {quote.detail}",
                key=f"{key} {watch['since']}",
            )
            del context.storage[key]
