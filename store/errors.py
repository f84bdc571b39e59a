"""Failures that a person can mend."""


class Problem(Exception):
    """Its text is one line that names the cause and the mend, fit to show in place of a traceback."""


class StoreProblem(Problem):
    """The database cannot be used at the moment. Whatever was being written has been rolled back."""
