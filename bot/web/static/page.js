// The page works without this. It sends forms in place, in order and once each, and keeps Today up to date.

const LOOK_EVERY_MS = 3000;
// How long the page stays still after a tap, so that a second one cannot land on what takes the button's place.
const STILL_MS = 700;
const UNREACHABLE = "I can't reach Second Brain. Is it running?";
const NOT_SENT = "That was not saved. What you typed is still here, so try again.";
const UNANSWERED = "That may not have been saved. What you typed is still here, and sending it again will not double it.";
const SIGNED_OUT = "You have been signed out. Sign in again in another tab, and then save.";

const served = new Map();
const sending = new Set();
let queue = Promise.resolve();
let submissions = 0;
let stillUntil = 0;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const controls = (part) => [...part.querySelectorAll("a, button, summary")];

function prepare() {
  for (const part of document.querySelectorAll("[data-live]")) served.set(part.id, part.innerHTML);
  prepareEditor();
}

// `afterwards` is what it is to say once the server answers again.
function warn(text, afterwards) {
  const warning = Object.assign(document.createElement("p"), { className: "trouble", textContent: text });
  if (afterwards !== undefined) warning.dataset.afterwards = afterwards;
  byId("receipt").replaceChildren(warning);
}

function noteReachable() {
  const afterwards = document.querySelector("[data-afterwards]")?.dataset.afterwards;
  if (afterwards) warn(afterwards);
  else if (afterwards === "") byId("receipt").replaceChildren();
}

// Replaces a part's contents, and keeps the keyboard's place and what was unfolded.
function replace(part, fresh) {
  const focused = document.activeElement;
  const hadFocus = part.contains(focused);
  const place = controls(part).indexOf(focused);
  const unfolded = [...part.querySelectorAll("details[open] > summary")].map((summary) => summary.textContent);
  part.replaceChildren(...fresh.childNodes);
  for (const summary of part.querySelectorAll("summary")) summary.parentNode.open ||= unfolded.includes(summary.textContent);
  if (hadFocus) (byId(focused.id) ?? controls(part)[place] ?? controls(part).at(-1))?.focus({ preventScroll: true });
}

function refresh(page) {
  for (const fresh of page.querySelectorAll("[data-live]")) {
    if (!byId(fresh.id) || fresh.innerHTML === served.get(fresh.id)) continue;
    served.set(fresh.id, fresh.innerHTML);
    replace(byId(fresh.id), fresh);
  }
  if (byId("inbox")) document.title = page.title;
}

function show({ page, response }, form) {
  if (response.redirected) history.replaceState(null, "", response.url.replace(/[?&]done=\d+$/, ""));
  if (byId("say") && page.getElementById("say")) {
    refresh(page); // The message box is left as it is.
    for (const id of ["secret", "receipt"]) replace(byId(id), page.getElementById(id));
    return;
  }
  if (byId("files") && page.getElementById("files") && !form.matches(".editor")) {
    for (const id of ["files", "receipt"]) replace(byId(id), page.getElementById(id)); // And so is an editor.
    return;
  }
  for (const id of ["main", "unseen"]) replace(byId(id), page.getElementById(id));
  document.title = page.title;
  prepare();
}

// Returns whether the form was taken.
async function send(form, address, body) {
  const isEditor = form.matches(".editor");
  const lost = navigator.onLine ? UNANSWERED : NOT_SENT;
  let loaded;
  try {
    loaded = await load(address, { method: "POST", body });
  } catch {
    const afterwards = isEditor || address === "say" ? lost : "";
    if (isEditor) addHidden(form, "unanswered");
    warn(`${UNREACHABLE} ${afterwards}`, afterwards);
    return false;
  }
  const { page, response } = loaded;
  if (response.status === 401) {
    if (isEditor) warn(SIGNED_OUT);
    else location.assign("./");
  } else if (isEditor && response.redirected) {
    isUnsaved = false;
    location.assign(response.url);
    await sleep(10_000); // Until the next page is here, Save stays pressed.
  } else if (page.getElementById("main") && (response.ok || isEditor)) {
    const mine = submissions;
    while (Date.now() < stillUntil && sending.size === 1) await sleep(50);
    if (sending.size === 1 && mine === submissions) show(loaded, form);
    else if (page.getElementById("secret")?.firstChild) replace(byId("secret"), page.getElementById("secret"));
    if (isEditor) (document.querySelector("[aria-invalid]") ?? document.querySelector(".editor button"))?.focus();
    if (address === "say" || form.closest("#conversation")) byId("latest")?.scrollIntoView({ block: "nearest" });
    return response.ok;
  } else {
    warn(page.getElementById("refusal")?.textContent ?? `That was refused (${response.status}).`);
  }
  return false;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  if ("plain" in form.dataset) return guardPlain(event);
  event.preventDefault();
  if (form.closest(".row, .card.new, .cards") || event.submitter?.matches(".danger")) stillUntil = Date.now() + STILL_MS;
  const token = form.id === "say" ? {} : form; // Each message is new, but a form that is on its way is not.
  if (sending.has(token)) return;
  const fields = new FormData(form, event.submitter);
  const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
  const message = form.id === "say" ? takeMessage(form.elements.text) : null;
  if (message) body.set("once", message.once);
  sending.add(token);
  submissions++;
  event.submitter?.setAttribute("aria-busy", "true");
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  queue = queue.then(async () => {
    if (!(await send(form, address, body).catch(() => false))) message?.giveBack();
    else if (form.matches(".unsent")) form.remove();
    sending.delete(token);
    event.submitter?.removeAttribute("aria-busy");
  });
});

// A form that the browser sends by itself is sent once, and not into an error page that would lose its typing.
function guardPlain(event) {
  if (!navigator.onLine) warn(`${UNREACHABLE} ${NOT_SENT}`, NOT_SENT);
  if (!navigator.onLine || event.target.ariaBusy) return event.preventDefault();
  event.target.ariaBusy = "true";
  setTimeout(() => (event.target.ariaBusy = null), 20_000);
}

document.addEventListener("click", async (event) => {
  const { copy } = event.target.dataset;
  if (copy) {
    getSelection().selectAllChildren(event.target.previousElementSibling);
    // A page that is not on HTTPS has no clipboard, and the path is then left selected.
    event.target.textContent = await navigator.clipboard?.writeText(copy).then(() => "Copied", () => null) ?? "Selected";
  } else if (event.target.closest("[data-dismiss], #receipt > .trouble")) {
    event.preventDefault();
    byId("receipt").replaceChildren();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") byId("receipt").replaceChildren();
});

async function look() {
  const before = submissions;
  try {
    const { page, response } = await load(byId("say") ? "./" : "inbox");
    // An editor is left alone: leaving it would take what has been typed.
    if (response.status === 401 && !document.querySelector(".editor")) location.assign("./");
    noteReachable();
    if (response.ok && before === submissions) refresh(page);
  } catch {
    if (!document.querySelector("[data-afterwards]")) warn(UNREACHABLE, "");
  }
}

prepare();
document.body.classList.add("scripted");
(async () => {
  for (;;) {
    await sleep(LOOK_EVERY_MS);
    if (!sending.size && !document.hidden) await look();
  }
})();
