"""A Bot API server on loopback that keeps Telegram's rules, with the people who write to the bot."""

import re
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from itertools import count

from tests.support.telegram_rules import ApiError, bad_request, checked_buttons, checked_text
from tests.support.telegram_wire import TOKEN, Handler

BOT = {"id": 7000000001, "is_bot": True, "first_name": "Second Brain", "username": "brain_test_bot"}
OWNER, STRANGER, TOM = 2**51 + 7, 4242, 5151
HANG = "hang"
BAD_GATEWAY = ApiError(502, "Bad Gateway")
CONFLICT = ApiError(409, "Conflict: terminated by other getUpdates request; make sure that only one bot is running")
PROXY_PAGE = ApiError(504, "Gateway Timeout")
UNAUTHORIZED = ApiError(401, "Unauthorized")

_PATIENCE = 30


def too_many(seconds):
    return ApiError(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)


@dataclass
class Sent:
    id: int
    chat: int
    text: str
    buttons: list
    at: float
    silent: bool = False

    @property
    def labels(self):
        return [button["text"] for button in self.buttons]


@dataclass
class Call:
    method: str
    parameters: dict
    at: float
    status: int = 0
    result: object = None


class FakeTelegram:
    def __init__(self):
        self.pinned = []
        self.sent, self.calls, self.queue, self.menu = [], [], [], []
        self.drafts, self.files, self.uploads = [], {}, []
        self.faults = defaultdict(list)
        """Per method, the errors that its next calls get."""
        self.always = {}
        """Per method, or "*", an error for every call."""
        self.blocked, self.webhook = set(), ""
        self.migrated = {}
        """The new id of each group that has become a supergroup."""
        self.next_update_id = 500
        self._chats, self._messages, self._queries = set(), {}, set()
        self._kinds, self.topics, self.toasts = {}, set(), []
        self._numbers, self._poll, self._taken, self._closed = count(1), 0, 0, False
        self._changed = threading.Condition()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.socket.listen(128)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._server.shutdown()
        self._server.server_close()

    # What people do

    def write(self, text=None, sender=OWNER, chat=None, **fields):
        message = self._message(chat or _private(sender), _person(sender), text, **fields)
        self._chats.add(message["chat"]["id"])
        self.push(message=message)
        return message

    def open_chat(self, sender):
        self._chats.add(sender)

    def send_file(self, kind, content, name=None, **fields):
        file_id = f"{kind}{next(self._numbers)}"
        self.files[file_id] = content
        file = {"file_id": file_id, "file_unique_id": file_id, **({"file_name": name} if name else {})}
        return self.write(
            **fields, **{kind: [{**file, "width": 9, "height": 9}] if kind == "photo" else {**file, "duration": 3}}
        )

    def edit(self, message, text):
        self.push(edited_message={**message, "text": text, "edit_date": int(time.time())})

    def reply(self, sent, text, **fields):
        return self.write(text, reply_to_message=self._messages[sent.id], **fields)

    def press(self, sent, label, sender=OWNER):
        data = next(button["callback_data"] for button in sent.buttons if label in button["text"])
        query = {"id": str(next(self._numbers)), "from": _person(sender), "chat_instance": "1", "data": data}
        self._queries.add(query["id"])
        self.push(callback_query={**query, "message": self._messages[sent.id]})

    def set_blocked(self, blocked, sender=OWNER):
        (self.blocked.add if blocked else self.blocked.discard)(sender)
        self.change_membership(_private(sender), sender, "kicked" if blocked else "member")

    def change_membership(self, chat, sender, status):
        now = {"user": BOT, "status": status, **({"until_date": 0} if status == "kicked" else {})}
        change = {"old_chat_member": {"user": BOT, "status": "left"}, "new_chat_member": now}
        self.push(my_chat_member={"chat": chat, "from": _person(sender), "date": int(time.time()), **change})

    def push(self, **update):
        with self._changed:
            self.queue.append({"update_id": self.next_update_id, **update})
            self.next_update_id += 1
            self._changed.notify_all()

    def break_down(self, method, error):
        """From now on, and for a poll that is waiting too."""
        with self._changed:
            self.always[method] = error
            self._changed.notify_all()

    # What they see

    def wait_for(self, condition):
        with self._changed:
            assert self._changed.wait_for(condition, _PATIENCE), f"it never happened; the chat holds {self.sent}"

    def next(self):
        """The bot's next message that has not been looked at."""
        self.wait_for(lambda: len(self.sent) > self._taken)
        self._taken += 1
        return self.sent[self._taken - 1]

    def ask(self, text=None, **fields):
        self.write(text, **fields)
        return self.next()

    def calls_to(self, method, status=None):
        return [call for call in self.calls if call.method == method and status in (None, call.status)]

    # The API

    def handle(self, token, method, parameters):
        call = Call(method, parameters, time.time())
        with self._changed:
            self.calls.append(call)
            try:
                if token != TOKEN:
                    raise UNAUTHORIZED
                self._raise(self.faults[method].pop(0) if self.faults[method] else self._standing(method))
                if not hasattr(self, f"_{method}"):
                    raise ApiError(404, "Not Found")
                call.result, call.status = getattr(self, f"_{method}")(**parameters), 200
                return 200, {"ok": True, "result": call.result}
            except ApiError as error:
                call.status = error.status
                return error.status, error.body
            finally:
                self._changed.notify_all()

    def _standing(self, method):
        return self.always.get(method) or self.always.get("*")

    def _raise(self, fault):
        if fault == HANG:
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._closed)
            raise BAD_GATEWAY
        if fault:
            raise fault

    def _getMe(self):
        return BOT

    def _getWebhookInfo(self):
        return {"url": self.webhook, "has_custom_certificate": False, "pending_update_count": len(self.queue)}

    def _setWebhook(self, url, secret_token, max_connections, allowed_updates):
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret_token):
            raise bad_request("secret token contains unallowed characters")
        self.webhook, self.webhook_secret = url, secret_token
        return True

    def _deleteWebhook(self, drop_pending_updates=False):
        self.webhook = ""
        return True

    def _setMyCommands(self, commands):
        if not all(re.fullmatch(r"[a-z0-9_]{1,32}", one["command"]) and one["description"] for one in commands):
            raise bad_request("BOT_COMMAND_INVALID")
        self.menu = [one["command"] for one in commands]
        return True

    def _getUpdates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        if self.webhook:
            raise ApiError(409, "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook")
        if offset < 0:
            self.queue = self.queue[offset:]
        elif offset <= self.next_update_id + 10:
            self.queue = [update for update in self.queue if update["update_id"] >= offset]
        self._poll = mine = self._poll + 1
        self._changed.notify_all()

        def wanted():
            return [one for one in self.queue if not allowed_updates or set(one) & set(allowed_updates)]

        self._changed.wait_for(
            lambda: wanted() or self._poll != mine or self._closed or self._standing("getUpdates"), min(timeout, 50)
        )
        self._raise(CONFLICT if self._poll != mine else self._standing("getUpdates"))
        return wanted()[: min(limit, 100)]

    def _check_chat(self, chat_id, thread=None):
        if thread and int(thread) not in self.topics:
            raise bad_request("message thread not found")
        if chat_id in self.migrated:
            error = bad_request("group chat was upgraded to a supergroup chat")
            error.body["parameters"] = {"migrate_to_chat_id": self.migrated[chat_id]}
            raise error
        if chat_id in self.blocked:
            raise ApiError(403, "Forbidden: bot was blocked by the user")
        if chat_id not in self._chats:
            raise bad_request("chat not found")

    def _send_file(self, kind, chat_id, file, message_thread_id=None, disable_notification=False):
        """By an id, which holds only for the kind that it came as, or as bytes."""
        self._check_chat(int(chat_id), message_thread_id)
        if isinstance(file, bytes):
            self.uploads.append(file)
        elif self._kinds.get(file) != kind:
            raise bad_request("wrong file identifier/HTTP URL specified")
        return self._message(_private(int(chat_id)), BOT, None)

    def _sendPhoto(self, chat_id, photo, **options):
        return self._send_file("photo", chat_id, photo, **options)

    def _sendVoice(self, chat_id, voice, **options):
        return self._send_file("voice", chat_id, voice, **options)

    def _sendDocument(self, chat_id, document, **options):
        return self._send_file("document", chat_id, document, **options)

    def forget_files(self):
        """As when the bot's token has been changed."""
        self._kinds.clear()
        self.files.clear()

    def _sendMessage(
        self,
        chat_id,
        text,
        parse_mode=None,
        reply_markup=None,
        link_preview_options=None,
        reply_parameters=None,
        disable_notification=False,
        message_thread_id=None,
    ):
        self._check_chat(chat_id, message_thread_id)
        pointing = reply_parameters or {"allow_sending_without_reply": True}
        if pointing.get("message_id") not in self._messages and not pointing.get("allow_sending_without_reply"):
            raise bad_request("message to be replied not found")
        if chat_id < 0 and sum(sent.chat == chat_id and sent.at > time.time() - 60 for sent in self.sent) >= 20:
            raise too_many(30)
        text, buttons = checked_text(text, parse_mode), checked_buttons(reply_markup)
        message = self._message(_private(chat_id), BOT, text, **({"reply_markup": reply_markup} if buttons else {}))
        message |= {"message_thread_id": message_thread_id, "is_topic_message": True} if message_thread_id else {}
        self.sent.append(Sent(message["message_id"], chat_id, text, buttons, time.time(), disable_notification))
        return message

    def _sendChatAction(self, chat_id, action, message_thread_id=None):
        self._check_chat(chat_id)
        return True

    def _sendMessageDraft(self, chat_id, draft_id, text="", parse_mode=None, message_thread_id=None):
        self._check_chat(chat_id)
        if not draft_id:
            raise bad_request("draft_id must be non-zero")
        self.drafts.append(checked_text(text, parse_mode) if text else "")
        return True

    def _getFile(self, file_id):
        if file_id not in self.files:
            raise bad_request("invalid file_id")
        if len(self.files[file_id]) > 20 * 2**20:
            raise bad_request("file is too big")
        return {"file_id": file_id, "file_unique_id": file_id, "file_path": f"files/{file_id}"}

    def _editMessageReplyMarkup(self, chat_id, message_id, reply_markup=None):
        message = self._messages.get(message_id)
        if message is None or message["chat"]["id"] != chat_id:
            raise bad_request("message to edit not found")
        if checked_buttons(reply_markup) == checked_buttons(message.get("reply_markup")):
            raise bad_request("message is not modified: specified new message content and reply markup are the same")
        message.pop("reply_markup", None)
        message.update({"reply_markup": reply_markup} if reply_markup else {})
        return message

    def _editMessageText(
        self, chat_id, message_id, text, parse_mode=None, link_preview_options=None, reply_markup=None
    ):
        message, text = self._messages.get(message_id), checked_text(text, parse_mode)
        if message is None or message["chat"]["id"] != chat_id:
            raise bad_request("message to edit not found")
        if text == message["text"] and checked_buttons(reply_markup) == checked_buttons(message.get("reply_markup")):
            raise bad_request("message is not modified: specified new message content and reply markup are the same")
        message.pop("reply_markup", None)
        message.update(text=text, **({"reply_markup": reply_markup} if reply_markup else {}))
        return message

    def _pinChatMessage(self, chat_id, message_id, disable_notification=False):
        if message_id not in self._messages:
            raise bad_request("message to pin not found")
        self.pinned.append(self._messages[message_id])
        return True

    def _unpinChatMessage(self, chat_id, message_id):
        self.pinned = [message for message in self.pinned if message["message_id"] != message_id]
        return True

    def pin(self, sent):
        """The user pins one of the bot's messages."""
        self._pinChatMessage(sent.chat, sent.id)
        self.write(pinned_message=self._messages[sent.id])

    def delete(self, sent):
        del self._messages[sent.id]

    def _answerCallbackQuery(self, callback_query_id, text=""):
        if callback_query_id not in self._queries or len(text) > 200:
            raise bad_request("query is too old and response timeout expired or query ID is invalid")
        self._queries.remove(callback_query_id)
        self.toasts += [text] if text else []
        return True

    def _message(self, chat, sender, text, **fields):
        message = {"message_id": next(self._numbers), "date": int(time.time()), "chat": chat, "from": sender}
        message |= {**({} if text is None else {"text": text}), **fields}
        self._messages[message["message_id"]] = message
        self._kinds |= {size["file_id"]: "photo" for size in fields.get("photo", ())}
        self._kinds |= {fields[kind]["file_id"]: kind for kind in ("voice", "document") if kind in fields}
        return message


def group(chat_id):
    return {"id": chat_id, "type": "supergroup" if chat_id < -(10**12) else "group", "title": "Flat 4"}


def _person(user_id):
    return {"id": user_id, "is_bot": False, "first_name": "Tom" if user_id == TOM else "Sam"}


def _private(user_id):
    if user_id < 0:
        return group(user_id)
    return {"id": user_id, "type": "private", "first_name": "Sam"}
