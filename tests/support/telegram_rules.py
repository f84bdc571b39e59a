"""What Telegram accepts in a message, and the errors that it gives for the rest."""

import re

TAGS = {"b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "a", "code", "pre", "blockquote"}
TAGS |= {"tg-spoiler", "span", "tg-emoji", "tg-time"}
ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"'}


class ApiError(Exception):
    def __init__(self, status, description, retry_after=None):
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if retry_after:
            self.body["parameters"] = {"retry_after": retry_after}


def bad_request(why):
    return ApiError(400, f"Bad Request: {why}")


def _entity(match):
    name = match[1]
    if name.startswith("#"):
        return chr(int(name[2:], 16) if name[1] in "xX" else int(name[1:]))
    return ENTITIES.get(name, match[0])


def without_markup(html):
    open_tags, text = [], ""
    for piece in re.split(r"(<[^>]*>?)", html):
        if not piece.startswith("<"):
            text += re.sub(r"&(#\d+|#[xX][0-9a-fA-F]+|\w+);", _entity, piece)
            continue
        tag = re.fullmatch(r"<(/?)([\w-]+)(?:\s[^>]*)?>", piece)
        if not tag or tag[2].lower() not in TAGS:
            raise bad_request(f'can\'t parse entities: Unsupported start tag "{piece[1:].rstrip(">")}"')
        if not tag[1]:
            open_tags.append(tag[2])
        elif not open_tags or open_tags.pop() != tag[2]:
            raise bad_request("can't parse entities: Unmatched end tag")
    if open_tags:
        raise bad_request(f"can't parse entities: Can't find end tag corresponding to start tag \"{open_tags[0]}\"")
    return text


def checked_text(raw, parse_mode):
    if len(raw.encode()) > 32_768:
        raise bad_request("text is too long")
    if parse_mode not in (None, "HTML"):
        raise bad_request("unsupported parse_mode")
    text = (without_markup(raw) if parse_mode else raw).strip()
    if not text:
        raise bad_request("message text is empty")
    if len(text) > 4096:
        raise bad_request("message is too long")
    return text


def checked_buttons(markup):
    buttons = [button for row in (markup or {}).get("inline_keyboard", []) for button in row]
    if len(buttons) > 100:
        raise bad_request("reply markup is too long")
    for button in buttons:
        if not button.get("text"):
            raise bad_request("can't parse inline keyboard button: Text must be non-empty")
        if button.get("style", "primary") not in ("primary", "success", "danger"):
            raise bad_request("can't parse inline keyboard button: invalid button style specified")
        if "web_app" in button and not button["web_app"]["url"].startswith("https://"):
            raise bad_request("inline keyboard button Web App URL is invalid: Only HTTPS links are allowed")
        if "web_app" not in button and not 1 <= len(button.get("callback_data", "").encode()) <= 64:
            raise bad_request("BUTTON_DATA_INVALID")
    return buttons
