"""Turns the GitHub issues that are assigned to the user, and the reviews asked of them, into tasks."""

import re
from datetime import timedelta
from typing import Any

from plugins._issues import MOST_ISSUES, mirror
from secondbrain import Context, Plugin, PluginError, Setting, UnavailableError

plugin = Plugin(
    "GitHub",
    "Issues assigned to you and reviews asked of you become tasks, and close when they do.",
    settings=[
        Setting(
            "token", "A personal access token that can read your issues and pull requests.", required=True, secret=True
        ),
        Setting("url", "For GitHub Enterprise Server: https://HOST/api/v3", default="https://api.github.com"),
    ],
)

_REVIEWS = "is:open is:pr review-requested:@me archived:false"


def _list(context: Context, path: str, **params: str) -> tuple[list[dict[str, Any]], bool]:
    """Fetch a listing's pages. Return its items, and whether they are all that there are."""
    base = context.settings["url"].rstrip("/")
    headers = {
        "Authorization": f"Bearer {context.settings['token']}",
        "Accept": "application/vnd.github+json",
        "X-GitHub-Api-Version": "2022-11-28",
    }
    items: list[dict[str, Any]] = []
    url, query, is_whole = f"{base}{path}", {**params, "per_page": "100"}, True
    while len(items) <= MOST_ISSUES:
        response = context.request("GET", url, params=query or None, headers=headers)
        if response.status == 403 and (
            response.headers.get("x-ratelimit-remaining") == "0" or b"rate limit" in response.content
        ):
            raise UnavailableError("GitHub is limiting how fast I may ask.")
        if response.status == 401:
            raise PluginError("It refuses the token, which may have expired. Send a new one: /plugins github token …")
        if response.status != 200:
            raise PluginError(f"It answers HTTP {response.status}. Check what the token may read, and the url.")
        page = response.json()
        items += page["items"] if isinstance(page, dict) else page
        # A search that timed out, or an organisation whose sign-on the token lacks, leaves some out.
        is_whole &= (
            not (isinstance(page, dict) and page["incomplete_results"]) and "x-github-sso" not in response.headers
        )
        following = re.search(r'<([^>]+)>; *rel="next"', response.headers.get("link", ""))
        if following is None or not following[1].startswith(f"{base}/"):
            return items, is_whole and following is None
        url, query = following[1], {}
    return items, False


def _task(issue: dict[str, Any], opening: str = "") -> dict[str, Any]:
    repository = issue["repository_url"].rpartition("/")[2]
    title = f"{opening}{issue['title'][:300]} ({repository}#{issue['number']})"
    return {"title": title, "details": issue["html_url"], "list": "GitHub"}


@plugin.tick(every=timedelta(minutes=15))
def sync(context: Context) -> None:
    assigned, has_all_issues = _list(context, "/issues", filter="assigned", state="open")
    reviews, has_all_reviews = _list(context, "/search/issues", q=_REVIEWS)
    tasks = {f"review:{one['id']}": _task(one, "Review: ") for one in reviews}
    mirror(
        context,
        tasks | {f"issue:{one['id']}": _task(one) for one in assigned},
        is_whole=has_all_issues and has_all_reviews,
    )


@plugin.action(command="github", sentences=["(sync|refresh|check) [my] github"])
def sync_now(context: Context) -> str:
    """Bring the tasks into step now."""
    sync(context)
    return f"GitHub has {len(context.storage['open'])} open for you."
