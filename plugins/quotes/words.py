"""Reads currencies, amounts, shares and levels. Each reader raises ValueError for words that are none."""

import re
from contextlib import suppress

_NAMES = {
    "USD": "$|dollars?|us dollars?|bucks", "EUR": "€|euros?", "GBP": "£|pounds?|sterling|quid|british pounds?",
    "JPY": "¥|yen", "INR": "₹|rupees?", "CHF": "(?:swiss )?francs?", "CNY": "yuan|renminbi", "CAD": "canadian dollars?",
    "AUD": "(?:australian|aussie) dollars?", "NZD": "new zealand dollars?", "MXN": "mexican pesos?", "PLN": "zlotys?",
    "THB": "baht", "TRY": "lira", "ZAR": "rand", "KRW": "won", "BRL": "reais",
}  # fmt: skip
_CODES = {
    *_NAMES,
    *re.findall(
        r"\w+",
        "AED ARS BDT CLP COP CZK DKK EGP HKD HUF IDR ILS ISK KES MYR NGN NOK PHP PKR RON SAR SEK SGD TWD UAH VND",
    ),
}
_NUMBER = r"[0-9]{1,3}(?:,[0-9]{3}){1,4}(?:\.[0-9]{1,8})?|[0-9]{1,15}(?:\.[0-9]{1,8})?|\.[0-9]{1,8}"
TICKER = r"^\$?[A-Z]{1,5}(\.[A-Z]{1,2})?$"


def read_currency(words: str) -> str:
    said = re.sub(r"^(?:the|an?|one) ", "", words.strip().lower())
    if said.upper() in _CODES:
        return said.upper()
    for code, names in _NAMES.items():
        if re.fullmatch(names.replace("$", r"\$"), said):
            return code
    raise ValueError("it is no currency that I know")


def read_money(words: str) -> tuple[float, str | None]:
    """Read "$1,200", "0.85 pounds" or "200"."""
    if not (match := re.fullmatch(rf"([^0-9.]*?) ?({_NUMBER})(k\b)? ?([^0-9]*)", words.strip())):
        raise ValueError("it is no amount")
    unit = match[4] or match[1]
    return float(match[2].replace(",", "")) * (1000 if match[3] else 1), read_currency(unit) if unit else None


def read_amount(words: str) -> tuple[float, str]:
    """Read an amount of some currency, or a bare currency as one of it."""
    number, currency = read_money(words) if re.search("[0-9]", words) else (1.0, read_currency(words))
    if currency is None:
        raise ValueError("it has no currency")
    return number, currency


def read_pair(words: str) -> tuple[str, str]:
    base, quote = re.split(r"/| to | against ", words, maxsplit=1) if len(words) != 6 else (words[:3], words[3:])
    return read_currency(base), read_currency(quote)


def read_watched(words: str) -> str:
    """Read a pair of currencies, one currency, or a ticker."""
    with suppress(ValueError):
        return "/".join(read_pair(words))
    with suppress(ValueError):
        return f"{read_currency(words)}/"
    if not re.match(TICKER, words):
        raise ValueError("it is no currency or ticker")
    return words.removeprefix("$")


_CURRENCY = "|".join(
    sorted((*(names.replace("$", r"\$") for names in _NAMES.values()), *_CODES), key=len, reverse=True)
)
_MENTION = re.compile(
    rf"(?i)(?:(?P<before>(?:{_NUMBER})k?) ?)?(?<![a-z])(?P<unit>{_CURRENCY})(?![a-z])"
    rf"(?: ?(?P<after>(?:{_NUMBER})k?\b))?"
)
_NO_COMPANY = r"(?:the|my|our|an?|of|in|on|is|are|much|many|some|any|its?|that|chicken|beef|veg\w*|fish|take|more)"
_SHARE = re.compile(
    rf"(?i)\b(?!{_NO_COMPANY}\b)([a-z]+(?:\.[a-z])?)(?:['’]s)? (?:stock|shares|share price|trading)\b"
    rf"|\b(?:shares?|stock|share price|stock price) (?:of|for|in) (?!{_NO_COMPANY}\b)([a-z]+)"
)
_CAPITALS = re.compile(r"(?<![\w/])\$?([A-Z]{2,5}(?:\.[A-Z])?)(?![\w/])")
_TO_BE_TOLD = re.compile(
    r"(?i)\b(?:tell me|let me know|lmk|ping|alert|notify|message|msg|text me|shout|warn|watch|heads up|an eye)\b"
)
_LEVEL = re.compile(
    r"(?i)\b(?:(?P<above>above|over|past|breaks?|exceeds?|tops?)|(?P<below>below|under)|hits?|reach(?:es)?|cross(?:es)?"
    rf"|(?:gets|drops|falls|rises|dips|goes) to) (?P<level>[$£€]?(?:{_NUMBER})k?)"
)


def _mentions(text: str) -> list[tuple[str, str | None]]:
    """List the currencies in a text, each with any amount beside it. Some codes and names are everyday words too."""
    found = (
        one
        for one in _MENTION.finditer(text)
        if one["before"] or one["unit"].lower() not in ("try", "won", "cop", "php", "ron")
    )
    return [(read_currency(one["unit"]), one["before"] or one["after"]) for one in found]


def read_conversion(text: str) -> tuple[str, str]:
    """Find in any words an amount such as "100 USD", and another currency."""
    mentions = _mentions(text)
    if len(mentions) != 2 or mentions[0][0] == mentions[1][0] or (mentions[0][1] and mentions[1][1]):
        raise ValueError("it does not name two currencies")
    is_backwards = mentions[1][1] or (not mentions[0][1] and re.search(r"(?i)\bhow many\b", text))
    (base, number), (quote, _) = mentions[::-1] if is_backwards else mentions
    return f"{number or 1} {base}", quote


def read_share(text: str) -> str:
    """Find in any words the company or ticker whose price is asked for."""
    if named := _SHARE.search(text):
        return named[1] or named[2]
    tickers = [one for one in _CAPITALS.findall(text) if one not in _CODES]
    if len(tickers) != 1 or not re.search(r"(?i)\b(?:price|quote|close[d]?|worth|up or down)\b", text):
        raise ValueError("it names no share")
    return str(tickers[0])


def read_watch(text: str) -> tuple[str, str | None, str]:
    """Find in any words what is to be watched, "above" or "below" if that is said, and the level."""
    if not (_TO_BE_TOLD.search(text) and (level := _LEVEL.search(text))):
        raise ValueError("it asks for no watch")
    side = "above" if level["above"] else "below" if level["below"] else None
    currencies = list(dict.fromkeys(code for code, _ in _mentions(text)))
    if len(currencies) == 2 and not _SHARE.search(text):
        return "/".join(currencies), side, level["level"]
    return read_share(f"{text} price"), side, level["level"]
