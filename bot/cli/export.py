"""`secondbrain export`"""

import json


def export() -> None:
    """Print the owner's records as one JSON object."""
    from bot import settings, wiring
    from store import notices, shapes

    with wiring.opened(settings.load()) as brain, brain.reading(brain.owner_id) as scope:
        records = shapes.everything(scope)
        # A button's token acts for whoever holds it, so it has no place in a file.
        told = [shapes.notice(notice, scope.local) for notice in reversed(notices.newest(scope, None))]
        records["notices"] = [{name: one[name] for name in one if not name.startswith("button")} for one in told]
    print(json.dumps(records, ensure_ascii=False, indent=2))
