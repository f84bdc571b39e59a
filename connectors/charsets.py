"""Finds the codec for a declared charset."""

_MEANT = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "x-gbk": "gb18030",
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
    "x-sjis": "cp932",
    "windows-31j": "cp932",
    "big5": "cp950",
    "windows-874": "cp874",
    "tis-620": "cp874",
    "iso-8859-1": "cp1252",
    "iso-8859-8-i": "iso-8859-8",
}
"""Labels that Python lacks, or that programs put on the larger Windows code page."""


def codec_for(label: str) -> str | None:
    name = _MEANT.get(label.lower(), label)
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return None
    return name
