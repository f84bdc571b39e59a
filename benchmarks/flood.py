"""One user's thousands of reminders due in one second, beside another user's one."""

import time
from datetime import UTC, datetime, timedelta

from benchmarks.harness import installed
from bot import settings, wiring
from store.accounts import users
from store.changelog import changes
from store.db.scope import Scope
from store.records.reminders import Reminder
from store.time.schedules import Schedule
from tests.support.chaos import add_people
from tests.support.fake_telegram import OWNER

_NEIGHBOUR = 1000


def _flood(count: int) -> None:
    with installed() as (bot, telegram):
        add_people(bot, [_NEIGHBOUR])
        telegram.open_chat(OWNER)
        telegram.open_chat(_NEIGHBOUR)
        due = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=8 + count // 400)
        with wiring.open_app(settings.from_values(bot.settings)) as app, app.database.write() as connection:
            titles = ([f"Errand {number}" for number in range(count)], ["Stand up"])
            for user, own in zip(users.list_all(connection), titles, strict=True):
                scope = Scope(connection, user.id, app.clock())
                for title in own:
                    changes.save(
                        scope, Reminder(title=title, schedule=Schedule.fixed(due, scope.local.zone), next_at=due)
                    )
        bot.start()
        while sum(message.text.count("Errand") for message in telegram.sent) < count:
            if time.time() > due.timestamp() + 300:
                break
            time.sleep(0.5)
        digests = [message for message in telegram.sent if "Errand" in message.text]
        arrived = sum(message.text.count("Errand") for message in digests)
        last, other = digests[-1].at, next(message.at for message in telegram.sent if "Stand up" in message.text)
        print(f"{arrived:,} of {count:,} in {len(digests)} messages, the last {last - due.timestamp():.1f} s late")
        print(f"  The other user's: {other - due.timestamp():.2f} s late")


def main() -> None:
    for count in (250, 1000, 5000):
        _flood(count)
