"""A second pair of eyes on a coding agent, through Claude Code's hooks.

`hook`, `project`, `transcript`, `masking` and `spool` run beside the agent, on the standard library alone, since every
tool call waits for them. The rest runs in the server, which may be on another host and never reads the project.
"""
