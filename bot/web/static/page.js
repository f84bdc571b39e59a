// The page works without this. It submits forms in place, and shows new notices without a reload.

const LOOK_EVERY_MS = 3000;
const UNREACHABLE = "I can't reach Second Brain. Is it running?";
const shown = Object.fromEntries(
  ["troubles", "inbox", "conversation"].map((id) => [id, document.getElementById(id).innerHTML]),
);
let submitting = false;
let latest = 0;

function warn(id, text) {
  const line = Object.assign(document.createElement("p"), { className: "trouble", textContent: text });
  document.getElementById(id).replaceChildren(...(text ? [line] : []));
  if (id in shown) shown[id] = null;
}

// Fetches the page, and swaps in the parts that have changed. Gives the error that it holds, if any.
async function load(address, options) {
  const mine = ++latest;
  const response = await fetch(address, options);
  if (response.status === 401) return location.assign("./");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.getElementById("inbox")) return `That was refused (${response.status} ${response.statusText}).`;
  for (const id of mine === latest ? Object.keys(shown) : []) {
    const here = document.getElementById(id);
    const fresh = page.getElementById(id);
    if (fresh.innerHTML === shown[id]) continue;
    shown[id] = fresh.innerHTML;
    const wasOpen = here.querySelector("details")?.open;
    here.replaceChildren(...fresh.childNodes);
    if (wasOpen) here.querySelector("details")?.setAttribute("open", "");
  }
  document.title = page.title;
  return page.getElementById("error").textContent.trim();
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (submitting) return;
  submitting = true;
  const form = event.target;
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const error = await load(address, { method: "POST", body }).catch(() => UNREACHABLE);
  warn("error", error);
  if (form.id === "say" && !error && form.elements.text.value === body.get("text")) form.elements.text.value = "";
  document.querySelector(".scroller").scrollTop = 0;
  submitting = false;
});

setInterval(() => submitting || load("./").catch(() => warn("troubles", UNREACHABLE)), LOOK_EVERY_MS);
