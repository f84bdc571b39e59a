"""Where a repeat begins and ends, and what it leaves out."""

from datetime import date

from gateway.language.times.clocks import only_clock
from gateway.language.times.numbers import Length
from gateway.language.times.parts import LIKELY, SURE, TIMES, WEAK, WORKING_DAYS, Parts
from store.messages.wording import Local


@TIMES.rule("piece", "<except> [on|at] [the] {weekdays}")
def _except(_: Local, weekdays: tuple[int, ...]) -> Parts | None:
    return Parts(LIKELY, except_weekdays=weekdays) if len(weekdays) < 7 else None


@TIMES.rule("piece", "(<every> day|daily) (but|bar) [on] {weekdays}")
def _daily_except(_: Local, weekdays: tuple[int, ...]) -> Parts | None:
    return Parts(SURE, period=("DAILY", 1), except_weekdays=weekdays) if len(weekdays) < 7 else None


@TIMES.rule("dates", "{date:first} [<and> {dates:rest}]", "{day:first}")
def _dates(_: Local, first: Parts, rest: tuple[date, ...] = ()) -> tuple[date, ...] | None:
    return (first.day, *rest) if first.day and len(rest) < 12 else None


@TIMES.rule("piece", "(except|but not|excluding|apart from|skipping) [on|for] {dates}")
def _except_days(_: Local, dates: tuple[date, ...]) -> Parts:
    """except 5 April and 12 April"""
    return Parts(LIKELY, except_days=dates)


@TIMES.rule("bound", "{day}", "{stretch:day}", "{some_month}", "{dotted_date:day}")
def _bound(_: Local, day: Parts | None = None, some_month: tuple[date, ...] = ()) -> date | None:
    return day.day if day else some_month[0]


@TIMES.rule(
    "piece", "(starting|beginning|start|starts) [on|from|in] {bound}", "[the] first (one|time|dose) [is] [on] {bound}"
)
def _starting(_: Local, bound: date) -> Parts:
    return Parts(LIKELY, start=bound)


@TIMES.rule("piece", "from ({stretch}|{bound}) [on|onwards]")
def _from(_: Local, bound: date | None = None, stretch: Parts | None = None) -> Parts:
    return (
        Parts(start=stretch.day, until=None if stretch.vague else stretch.last_day) if stretch else Parts(start=bound)
    )


@TIMES.rule("piece", "from {bound:start} (<through>|up (to|until)) [and including] {bound:until} [inclusive]")
def _from_until(_: Local, start: date, until: date) -> Parts:
    return Parts(LIKELY, start=start, until=until)


@TIMES.rule("piece", "([up] until|through|thru|(ending|ends|stopping) [on]|up to) [and including] {bound} [inclusive]")
def _until(_: Local, bound: date) -> Parts:
    return Parts(LIKELY, until=bound)


@TIMES.rule("piece", "[for] {number} (doses|sessions|lessons|classes|reminders) [in (total|all)|total|only]")
def _so_many(_: Local, number: int) -> Parts | None:
    return Parts(WEAK, count=number) if number else None


@TIMES.rule("piece", "(for [the next]|the next) {number} <working_day>")
def _working_days(_: Local, number: int) -> Parts | None:
    weekdays = tuple((0, day) for day in WORKING_DAYS)
    return Parts(SURE, habit=True, weekdays=weekdays, count=number) if number else None


@TIMES.rule("piece", "until {time}")
def _until_time(_: Local, time: Parts) -> Parts:
    return Parts(time.strength, until_clock=only_clock(time))


@TIMES.rule("piece", "<through> {day} [,|at] {time}", "<through> {time} [on] {day}")
def _until_day_and_time(_: Local, day: Parts, time: Parts) -> Parts | None:
    """to Sunday at 2pm"""
    return Parts(LIKELY, until=day.day, until_clock=only_clock(time)) if time.strength else None


@TIMES.rule("piece", "[for|(ending|stop|stopping) after] [up to] {how_many} [in (total|all)|total|only]")
def _count(_: Local, how_many: int) -> Parts:
    return Parts(WEAK, count=how_many)


@TIMES.rule(
    "piece", "(for|lasting|lasts) [the next|up to|<roughly>] {length}", "for the next {unit:length}", "{length} long"
)
def _lasting(_: Local, length: Length) -> Parts:
    return Parts(WEAK, lasting=length.delta)


@TIMES.rule(
    "piece",
    "(after|from|since) (completion|[the] last (time|one)|[its|it is|it was] [last] (done|completed|finished))",
    "(after|from when|from the day) i [last] (did|do|finish|finished|complete|tick) [it|them] [off]",
    "(when|once) (done|completed)",
)
def _from_completion(_: Local) -> Parts:
    return Parts(WEAK, from_completion=True)


@TIMES.rule(
    "piece",
    "[and|including|even] ((round|around) the clock|day and night|overnight|24/7) [too]",
    "[and|including|even] ((through|during) the night|all night) [too]",
    "(including|even) (at night|nights|[in|during] quiet hours)",
)
def _overnight(_: Local) -> Parts:
    return Parts(SURE, overnight=True)
