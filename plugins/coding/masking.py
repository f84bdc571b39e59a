"""Masks secrets in what an agent has read or written. It goes by their usual shapes, so it cannot catch every one."""

import re

MASK = "[secret]"
_MOST_READ = 200_000

_WHOLE = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|\Z)"
    r"|\b(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-"
    r"|lin_api_|npm_|hf_|pypi-|AIza|ya29\.|whsec_)[\w-]{12,}"
    r"|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|\beyJ[\w-]{8,2000}\.[\w-]{8,4000}\.[\w-]*"
    r"|(?<![0-9])[0-9]{6,12}:[\w-]{30,}"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+"
)
_VALUE = r"""(?!\[secret\])(?:\\?"[^"\n]{1,500}"|'[^'\n]{1,500}'|`[^`\n]{1,500}`|[^\s"'*=]\S{0,2000})"""
_WORDS = (
    r"(?:pass(?:word|wd|phrase|code)|pwd|_pass|secret|token"
    r"|(?:api|access|private|secret|signing|encryption)[ _-]?key|_key|credentials?)"
)
# A name may go on, be closed by quotes or Markdown, and have a type: `DB_PASSWORD_PROD`**: str = …
_ASSIGNED = rf"""{_WORDS}(?:[_-][\w-]{{1,30}})?[\\"'`*\]]{{0,4}} {{0,5}}(?:: ?\w{{1,12}} =|:=|=>|[:=])[* \t]{{0,8}}"""
_AFTER_NAME = re.compile(
    rf"(?i)((?>{_ASSIGNED})|--[a-z-]{{0,20}}{_WORDS} |pass(?:word|phrase|code) is:? ){_VALUE}"
    rf"""|({_WORDS}(?: is| was)? ["'`]?)(?=[^\s0-9]{{0,100}}[0-9])[^\s"'`]{{8,2000}}"""
    r"|(\b(?:bearer|authorization: ?(?:basic|token)) )[\w.~+/=-]{8,}"
    r"|(://[^\s/:@]{0,100}:)[^\s/]{1,200}(?=@)"
    r"|((?: -u|--user) [^\s:]{1,100}:|\bmysql\w* [^\n]{0,100}?(?<= )(?-i:-p))\S+"
)


def mask(text: object, limit: int = _MOST_READ) -> str:
    """Return a text with its secrets masked, and only then cut to a length, so that no half of one is left."""
    masked = _WHOLE.sub(MASK, text[:_MOST_READ]) if isinstance(text, str) else ""
    masked = _AFTER_NAME.sub(lambda match: f"{match[match.lastindex or 0]}{MASK}", masked)
    return masked[:limit].encode(errors="replace").decode().replace("\0", "")
