"""How the installation is doing, as data for the page."""

from datetime import timedelta

from gateway.base import Call, NoArguments
from gateway.registry import query
from gateway.subjects.observer import actions
from routines.observer.detectors import DETECTORS
from routines.observer.observer import is_ignored
from store.accounts import accounts
from store.messages import findings, notices
from store.records.base import Shape


@query("system.get")
def system(call: Call, _: NoArguments) -> Shape:
    """Give health, accounts, the last deliveries, what came of each detector, and usage."""
    scope, local = call.scope, call.local
    reported = findings.list_sent(scope, scope.now - timedelta(days=actions.COUNTED_DAYS))
    return {
        "status": actions.status(call).text.split("\n")[1:],
        "accounts": [
            {
                "id": account.id,
                "label": account.label,
                "uses": accounts.describe_uses(scope, account),
                "problem": account.problem,
                "synced_at": local.iso(account.synced_at),
                "calendars": [
                    calendar.model_dump(include={"id", "name", "writable", "is_default", "problem"})
                    | {"display": calendar.display}
                    for calendar in accounts.collections(scope, account_id=account.id, use="calendar")
                ],
            }
            for account in accounts.list_all(scope)
        ],
        "deliveries": [notice.shape(local) for notice in notices.newest(scope, 20)],
        "detectors": [
            {
                "name": name,
                "label": label,
                "told": sum(finding.detector == name for finding in reported),
                "taken_up": sum(finding.detector == name and finding.taken_up for finding in reported),
                "on": name not in scope.preferences.muted,
                "brief_only": name in DETECTORS and is_ignored(scope, name),
            }
            for name, label in actions.labels(call).items()
        ],
        "usage": call.actions["usage.get"](call).data,
    }
