"""The pieces of a time compose: any wording of a day with any of an hour, in either order and any punctuation."""

import re
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.language.reading import read_time
from store.messages.wording import Local

LOCAL = Local(datetime(2027, 3, 10, 12, tzinfo=UTC), ZoneInfo("Europe/London"))
SMALL = re.findall(
    r"\w+", "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
)
NTH = re.findall(r"\w+", "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth")
MINUTES = {5: "oh five", 15: "fifteen", 20: "twenty", 30: "thirty", 45: "forty-five", 55: "fifty five"}


def ordinals(day):
    in_figures = f"{day}{'th' if 3 < day < 21 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"
    return [in_figures, *NTH[day : day + 1], *([f"twenty-{NTH[day - 20]}"] if 20 < day < 30 else [])]


def day_wordings(day):
    ahead, years = (day - LOCAL.today).days, [f" {day.year}", f", {day.year}", f" twenty twenty-{SMALL[day.year % 10]}"]
    dates = [f"{day.day} {day:%B}", f"{day:%b} {day.day}", f"{day:%a} {day.day} {day:%b}"]
    dates += [form for nth in ordinals(day.day) for form in (f"the {nth} of {day:%B}", f"{day:%B} {nth}")]
    wordings = [text + year for text in dates for year in years + [""] * (ahead < 365)]
    wordings += [f"{day:%d/%m/%Y}", f"{day.day}.{day.month}.{day.year}", day.isoformat()]
    if 1 < ahead < 16:
        wordings += [f"in {SMALL[ahead]} days", f"{ahead} days from now", f"{SMALL[ahead - 1]} days after tomorrow"]
    return wordings + [f"{day:%A}", f"this {day:%a}"] * (ahead < 7)


def hour_wordings(clock):
    hour, minute, half = clock.hour % 12 or 12, clock.minute, f"{clock:%p}".lower()
    part = "in the morning" if clock.hour < 12 else "in the afternoon" if clock.hour < 18 else "in the evening"
    faces = [f"{hour}:{minute:02}", f"{hour}.{minute:02}", f"{SMALL[hour]} {MINUTES.get(minute, '')}".strip()]
    faces += {0: [f"{hour} o'clock"], 15: [f"a quarter past {SMALL[hour]}"], 30: [f"half past {hour}"]}.get(minute, [])
    faces += [f"quarter to {hour + 1}"] * (minute == 45 and hour < 11)
    return [f"{clock:%H:%M}", *(f"{face} {ending}" for face in faces for ending in (half, f"{half[0]}.m.", part))]


@st.composite
def worded_moments(draw):
    day = draw(st.dates(date(2027, 3, 11), date(2027, 3, 25)) | st.dates(date(2027, 3, 11), date(2029, 12, 31)))
    clock = time(draw(st.sampled_from([*range(6, 12), *range(13, 22)])), draw(st.sampled_from([0, *MINUTES])))
    days, hours = draw(st.sampled_from(day_wordings(day))), draw(st.sampled_from(hour_wordings(clock)))
    frame = draw(st.sampled_from(["{0} at {1}", "{0}, {1}", "{0} @ {1}", "{1}, {0}", "at {1} {0}", "{0} - at {1}"]))
    words = frame.format(days, hours) + draw(st.sampled_from(["", ".", "!", " ?"]))
    return draw(st.sampled_from([str, str.upper, str.lower]))(words), datetime.combine(day, clock)


@settings(max_examples=600)
@given(worded_moments())
def test_any_day_composes_with_any_hour(worded):
    words, moment = worded
    when = read_time(words, LOCAL)
    assert when is not None
    assert (when.start, when.more, when.more_clocks) == (moment, (), ())


@pytest.mark.parametrize(
    ("words", "zone", "moment"),
    [
        ("tomorrow 3pm Lisbon time", "Europe/Berlin", "03-11T16:00"),
        ("tomorrow 3pm Japan time", "Europe/London", "03-11T06:00"),
        ("tomorrow at 3pm UTC+5:30", "Europe/London", "03-11T09:30"),
        ("tomorrow 15:00 America/Chicago", "Europe/London", "03-11T21:00"),
        ("tomorrow 9am IST", "Asia/Kolkata", "03-11T09:00"),
        ("tomorrow 9am IST", "Asia/Jerusalem", "03-11T09:00"),
        ("tomorrow 9am CST", "Asia/Shanghai", "03-11T09:00"),
        ("on 15, 8pm", "Europe/London", "03-15T20:00"),
        ("12.04 at 9", "Europe/London", "04-12T09:00"),
        ("the night before Halloween", "Europe/London", "10-30T20:00"),
        ("friday at zero six thirty", "Europe/London", "03-12T06:30"),
    ],
)
def test_a_time_is_read_on_the_users_own_clock(words, zone, moment):
    when = read_time(words, Local(LOCAL.now, ZoneInfo(zone)))
    assert when.start == datetime.fromisoformat(f"2027-{moment}")


def test_an_estimate_is_no_hour(user):
    user.ask("todo: sort the photos 2h @friday", "todo: mend the gate tomorrow 3h")
    assert user.kept("tasks", "due") == ["2027-03-12", "2027-03-11"]
