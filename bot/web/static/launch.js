// Hands Telegram's init data to the server. Outside Telegram's own app that takes a tap, so that a link made by
// someone else cannot sign this browser in as them unnoticed.

const form = document.forms[0];
form.init_data.value = new URLSearchParams(location.hash.slice(1)).get("tgWebAppData") ?? "";
history.replaceState(null, "", location.pathname);
if (window.TelegramWebviewProxy) form.submit();
