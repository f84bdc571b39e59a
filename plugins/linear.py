"""Turns the Linear issues that are assigned to the user into tasks."""

from datetime import timedelta
from typing import Any

from plugins._issues import MOST_ISSUES, mirror
from secondbrain import Context, Plugin, PluginError, Setting, UnavailableError

plugin = Plugin(
    "Linear",
    "Issues assigned to you become tasks, and close when they do.",
    settings=[
        Setting(
            "key", "A personal API key that can read, from Settings, Security & access.", required=True, secret=True
        ),
        Setting("url", "For a proxy.", default="https://api.linear.app/graphql"),
    ],
)

_QUERY = """query Assigned($after: String) {
  viewer {
    assignedIssues(first: 100, after: $after, filter: {completedAt: {null: true}, canceledAt: {null: true}}) {
      nodes { id identifier title url dueDate priority state { type } }
      pageInfo { hasNextPage endCursor }
    }
  }
}"""
_PRIORITIES = {1: "high", 2: "high", 4: "low"}


def _page(context: Context, after: str | None) -> Any:
    body = {"query": _QUERY, "variables": {"after": after}}
    response = context.request(
        "POST", context.settings["url"], headers={"Authorization": context.settings["key"]}, json=body
    )
    answer = response.json()
    # Errors can come with HTTP 200, beside part of the data.
    codes = {error.get("extensions", {}).get("code") for error in answer.get("errors", [])}
    if response.status == 401 or "AUTHENTICATION_ERROR" in codes:
        raise PluginError("It refuses the key. Send a new one: /plugins linear key …")
    if "RATELIMITED" in codes:
        raise UnavailableError("Linear is limiting how fast I may ask.")
    if codes or response.status != 200:
        raise UnavailableError("Linear answered with an error.")
    return answer["data"]["viewer"]["assignedIssues"]


def _task(issue: dict[str, Any]) -> dict[str, Any]:
    return {
        "title": f"{issue['title'][:300]} ({issue['identifier']})",
        "details": issue["url"],
        "list": "Linear",
        "due": issue["dueDate"],
        "priority": _PRIORITIES.get(issue["priority"], "medium"),
        "status": "in_progress" if issue["state"]["type"] == "started" else "todo",
    }


@plugin.tick(every=timedelta(minutes=15))
def sync(context: Context) -> None:
    page = _page(context, None)
    issues = page["nodes"]
    while page["pageInfo"]["hasNextPage"] and len(issues) <= MOST_ISSUES:
        page = _page(context, page["pageInfo"]["endCursor"])
        issues += page["nodes"]
    mirror(context, {issue["id"]: _task(issue) for issue in issues}, is_whole=not page["pageInfo"]["hasNextPage"])


@plugin.action(command="linear", sentences=["(sync|refresh|check) [my] linear"])
def sync_now(context: Context) -> str:
    """Bring the tasks into step now."""
    sync(context)
    return f"Linear has {len(context.storage['open'])} open for you."
