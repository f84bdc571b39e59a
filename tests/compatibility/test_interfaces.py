"""Programs, scripts and stored buttons that were written for a release still fit the interfaces."""

import pytest

from tests.compatibility import interfaces
from tests.compatibility.checker import breaking_changes
from tests.compatibility.harness import STORE, read_json

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("compatibility-interfaces"),
    pytest.mark.skipif(STORE != "sqlite", reason="The interfaces do not depend on the database."),
]


def current_actions():
    """Return each action's argument schema by name. This is the only import of the product in this folder."""
    from bot.subjects import registry

    return {
        name: interfaces.without_prose(action.arguments.model_json_schema())
        for name, action in registry().actions.items()
    }


@pytest.fixture(scope="module")
def server(release, tmp_path_factory):
    with release.installed(tmp_path_factory.mktemp("interfaces")) as server:
        yield server.start()


def breaks(frozen_file, current, convert=interfaces.from_schemas):
    return breaking_changes(convert(read_json(frozen_file)), convert(current))


def test_actions_take_the_arguments_that_buttons_and_questions_have_stored(release):
    assert breaks(release.folder / "actions.json.xz", current_actions()) == []


def test_the_http_api_takes_and_gives_what_it_did(release, server):
    assert breaks(release.folder / "openapi.json.xz", interfaces.read_openapi(server), interfaces.from_openapi) == []


def test_mcp_tools_take_what_they_did_and_keep_their_read_only_hints(release, server):
    assert breaks(release.folder / "mcp-tools.json.xz", interfaces.read_mcp_tools(server), interfaces.from_mcp) == []


def test_the_editors_keep_their_fields(release, server):
    assert breaks(release.folder / "forms.json", interfaces.read_forms(server)) == []


def test_commands_keep_their_arguments_and_flags(release, installation):
    assert breaks(release.folder / "commands.json", interfaces.read_commands(installation)) == []


def test_settings_are_still_documented_and_read(release, installation):
    frozen = read_json(release.folder / "settings.json")
    assert set(frozen["all"]) <= set(interfaces.documented_settings())
    assert interfaces.validated_settings(installation, frozen["validated"]) == frozen["validated"]
