"""Questions of a calendar of 500 yearly events, begun long ago and begun last year."""

from collections.abc import Callable
from datetime import date, timedelta
from statistics import median
from time import process_time

from tests.connectors.formats.helpers import import_file
from tests.support.user import User

_QUESTIONS = ("when am I free next week", "what's on today?")


def _calendar(year_of: Callable[[int], int]) -> str:
    days = (date(year_of(number), 1, 1) + timedelta(days=number * 7 % 365) for number in range(500))
    lines = (
        f"BEGIN:VEVENT\nUID:{number}\nSUMMARY:Birthday {number}\nDTSTART;VALUE=DATE:{day:%Y%m%d}\n"
        "RRULE:FREQ=YEARLY\nEND:VEVENT\n"
        for number, day in enumerate(days)
    )
    return f"BEGIN:VCALENDAR\n{''.join(lines)}END:VCALENDAR\n"


def main() -> None:
    years: dict[str, Callable[[int], int]] = {"1950 to 1999": lambda number: 1950 + number % 50, "2026": lambda _: 2026}
    for name, year_of in years.items():
        user = User()
        import_file(user, _calendar(year_of))
        user.say("hello")
        for question in _QUESTIONS:
            timings = []
            for _ in range(9):
                began = process_time()
                user.say(question)
                timings.append((process_time() - began) * 1000)
            print(f"Begun in {name}, “{question}”: {median(timings):.0f} ms of processor")
