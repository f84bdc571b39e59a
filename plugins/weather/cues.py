"""Tells a question about the weather by its words, in whatever order they come."""

import re

_NAMED = r"w(?:h?ea?|ae)the?r|forecast"
_SKY = (
    r"rain(?:ing|y|s)?|snow(?:ing|y)?|frost\w*|sun(?:ny|shine)|windy|storm[sy]?|thunder\w*|drizzl\w+|humid\w*|cloudy"
    r"|fog(?:gy)?|showers|pour(?:ing)?|umbrella|brolly|heatwave|high and low"
)
# These are as often about an oven, a drink or a child, so they need a word of the outdoors or of a day.
_FEEL = r"temp(?:erature)?|degrees|hot|cold|warm|chilly|freezing|dry|wet|coat|jacket|sunscreen|wind"
_OUTDOORS = (
    r"out(?:side|doors)?|today|tonight|tom+or+ow|tmrw?|morning|afternoon|evening|weekend|week|now|rn|later"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:going to|gonna|meant to|will it) (?:be|get|stay)"
)
_OF_THEIR_OWN = (
    r"(?:did|was|were|had) (?:i|we|it|the)|where|who|whose|notes?|meeting|remind\w*|tasks?|list|under the"
    r"|sales|budget|revenue|cash|oven|fridge|freezer|fever|check|date"
    r"|(?:my|our|his|her) (?:\w+ )?(?:umbrella|coat|jacket|temp\w*|forecast)"
)
_ASKING = r"what'?s?|hows?|is it|it is|will|gonna|going to|any|should i|do i|need|wondering|tell|chance|or not|expected"
_NOT_A_PLACE = re.compile(
    rf"(?i)(?:{_NAMED}|{_SKY}|{_FEEL}|{_OUTDOORS}|the|this|next|an?|for|on|at|in|over|and|or|so|be|get|go|it|i|me|my|is"
    r"|like|right|please|pls|coming|celsius|fahrenheit|local|hows?|whats?|hi|hey|any|nice|good|bad|sat|sun|\w*\d\w*)"
)


def _has(pattern: str, text: str) -> bool:
    return re.search(rf"(?i)\b(?:{pattern})\b", text.replace("’", "'")) is not None


def is_question(text: str) -> bool:
    is_about_it = _has(f"{_NAMED}|{_SKY}", text) or (_has(_FEEL, text) and _has(_OUTDOORS, text))
    is_terse = len(text.split()) <= 7 and (_has(_NAMED, text) or _has(_OUTDOORS, text))
    return is_about_it and (is_terse or _has(_ASKING, text)) and not _has(_OF_THEIR_OWN, text)


def asks_of_rain(text: str) -> bool:
    return _has(r"rain\w*|umbrella|brolly|wet|dry|showers|pour\w*|drizzl\w+", text)


def place_in(text: str) -> str:
    """Find a town after "in", a name after "to", "for" or "at", or a word that stands before "weather"."""
    after = re.findall(r"\b(?=(?:[Ii]n |(?:to|for|at) (?=[A-Z]))([^\W\d][\w -]*))", text)
    before = re.findall(rf"(?i)^((?:\w+ ){{1,2}})(?:{_NAMED}|temp\w*|high and low)\b", text)
    for phrase in (*after, *before):
        words = phrase.split()[:3]
        length = next((at for at, word in enumerate(words) if _NOT_A_PLACE.fullmatch(word)), len(words))
        if length:
            return " ".join(words[:length])
    return ""
