"""The email and workspace routes. No account can be connected, so each says so rather than guess at something else."""

from gateway.actions.declaring import Call, Nothing, Reply, action, say

_NO_MAIL = "I have no way to reach your mail, so I haven't read or sent anything. I can remind you to do it, though."
_NO_WORKSPACE = (
    "I have no way to reach Google or Microsoft, so I haven't read or changed anything there. "
    "“What's on today?” shows what I keep myself."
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
