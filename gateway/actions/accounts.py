"""The email and workspace routes. No account can be connected, so each says so rather than guess at something else."""

from gateway.actions.declaring import Call, Nothing, Reply, action, say

_NO_MAIL = (
    "No mail account is connected, so I haven't read or sent anything. Accounts are connected with "
    "“secondbrain connect”, which this version doesn't have yet. I can remind you to do it, though."
)
_NO_WORKSPACE = (
    "No Google or Microsoft account is connected, so I haven't read or changed anything there. Accounts are connected "
    "with “secondbrain connect”, which this version doesn't have yet. Say “my calendar” for the one that I keep."
)


@action("mail.read", "read")
def read_mail(_call: Call, _: Nothing) -> Reply:
    """Answer a request to read the mailbox."""
    return say(_NO_MAIL)


@action("mail.write", "outbound")
def write_mail(_call: Call, _: Nothing) -> Reply:
    """Answer a request to send or change mail."""
    return say(_NO_MAIL)


@action("workspace.read", "read")
def read_workspace(_call: Call, _: Nothing) -> Reply:
    """Answer a request to read from Google or Microsoft."""
    return say(_NO_WORKSPACE)


@action("workspace.write", "outbound")
def write_workspace(_call: Call, _: Nothing) -> Reply:
    """Answer a request to change something at Google or Microsoft."""
    return say(_NO_WORKSPACE)
