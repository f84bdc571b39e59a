// The page works without this. It submits buttons in place, shows new notices, previews a schedule,
// and moves an event's end with its start.

const LOOK_EVERY_MS = 3000;
const UNREACHABLE = "I can't reach Second Brain. Is it running?";
const byId = (id) => document.getElementById(id);
const served = new Map();
let submitting = false;
let latest = 0;

function remember() {
  for (const part of document.querySelectorAll("[data-live]")) served.set(part.id, part.innerHTML);
}

function warn(id, text) {
  byId(id).replaceChildren(Object.assign(document.createElement("p"), { className: "trouble", textContent: text }));
  served.delete(id);
}

// Gives null if a later request has overtaken this one.
async function load(address, options) {
  const mine = ++latest;
  const response = await fetch(address, { headers: { Accept: "text/html" }, ...options });
  if (response.status === 401) location.assign("./");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return mine === latest ? { page, response } : null;
}

function show(page, address, said) {
  const focused = document.activeElement;
  const place = [...document.querySelectorAll("main button")].indexOf(focused);
  const typed = byId("message")?.value;
  for (const id of ["main", "unseen"]) byId(id).replaceChildren(...page.getElementById(id).childNodes);
  document.title = page.title;
  history.replaceState(null, "", address.replace(/[?&]done=\d+$/, ""));
  remember();
  if (byId("message") && typed !== said) byId("message").value = typed ?? "";
  const again = said === null ? byId(focused.id) ?? document.querySelectorAll("main button")[place] : byId("message");
  again?.focus({ preventScroll: true });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (submitting) return;
  submitting = true;
  const address = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form, event.submitter));
  try {
    const { page, response } = await load(address, { method: "POST", body });
    if (response.ok) show(page, response.url, body.get("text"));
    else warn("receipt", page.getElementById("refusal")?.textContent ?? `That was refused (${response.status}).`);
  } catch {
    warn("receipt", UNREACHABLE);
  }
  submitting = false;
});

document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-dismiss], #receipt > .trouble")) return;
  event.preventDefault();
  byId("receipt").replaceChildren();
});

document.addEventListener("input", async (event) => {
  const form = event.target.form;
  if (!form?.contains(byId("preview"))) return;
  const body = new URLSearchParams([...new FormData(form), ["preview", "1"]]);
  const words = (await load("routine", { method: "POST", body }).catch(() => null))?.page.getElementById("preview");
  if (words) byId("preview").textContent = words.textContent;
});

// An event keeps its length when its start is moved, so that the form shows what will be saved.
const wall = (day, time) => Date.parse(`${day}T${time || "00:00"}Z`);
const start = () => wall(byId("day")?.value, byId("time")?.value);
let lastStart = byId("time")?.value ? start() : NaN;
byId("until")?.form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "scripted", value: 1 }));
document.addEventListener("change", (event) => {
  if (!byId("until") || !["day", "time"].includes(event.target.id) || !byId("time").value || Number.isNaN(start())) return;
  const length = wall(byId("last_day").value || new Date(lastStart || 0).toISOString().slice(0, 10), byId("until").value) - lastStart;
  lastStart = start();
  if (!byId("until").value || !(length > 0)) return;
  const [day, time] = new Date(lastStart + length).toISOString().split("T");
  byId("until").value = time.slice(0, 5);
  byId("last_day").value = day === byId("day").value ? "" : day;
});

// A file that is too large is refused here, rather than after a long upload.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.most) return;
  const isTooLarge = target.files[0]?.size > Number(target.dataset.most);
  target.setCustomValidity(isTooLarge ? `A file can be up to ${target.dataset.most / 2 ** 20} MB.` : "");
});

async function look() {
  const loaded = await load("inbox");
  for (const fresh of loaded?.page.querySelectorAll("[data-live]") ?? []) {
    const here = byId(fresh.id);
    if (!here || fresh.innerHTML === served.get(fresh.id)) continue;
    served.set(fresh.id, fresh.innerHTML);
    const wasOpen = here.querySelector("details")?.open;
    here.replaceChildren(...fresh.childNodes);
    if (wasOpen) here.querySelector("details")?.setAttribute("open", "");
    if (byId("inbox")) document.title = loaded.page.title;
  }
}

remember();
document.body.classList.add("scripted");
// An editor is left alone: losing the session would take what has been typed with it.
setInterval(() => {
  if (!submitting && !document.querySelector(".editor")) look().catch(() => warn("troubles", UNREACHABLE));
}, LOOK_EVERY_MS);
