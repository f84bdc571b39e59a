// An editor's helps: it guards unsaved typing, previews a schedule, moves an event's end with its start, and refuses a
// file that is too large.

const wall = (day, time) => Date.parse(`${day}T${time || "00:00"}Z`);
const start = () => wall(byId("day")?.value, byId("time")?.value);
let lastStart = NaN;
let previews = 0;
let isUnsaved = false;

function addHidden(form, name) {
  if (!form.elements[name]) form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value: 1 }));
}

function prepareEditor() {
  lastStart = byId("time")?.defaultValue ? wall(byId("day").defaultValue, byId("time").defaultValue) : NaN;
  if (byId("until")) addHidden(byId("until").form, "scripted");
  // Set here, since without a script it would keep a browser from restoring the fields after a failed save.
  document.querySelector(".editor")?.setAttribute("autocomplete", "off");
}

document.addEventListener("input", ({ target }) => (isUnsaved ||= Boolean(target.closest(".editor"))));
document.addEventListener("click", ({ target }) => (isUnsaved &&= target.id !== "cancel"));
addEventListener("beforeunload", (event) => {
  if (isUnsaved && document.querySelector(".editor")) event.preventDefault();
});

document.addEventListener("input", async (event) => {
  const form = event.target.form;
  if (!form?.contains(byId("preview"))) return;
  const mine = ++previews;
  const body = new URLSearchParams([...new FormData(form), ["preview", "1"]]);
  const words = (await load("routine", { method: "POST", body }).catch(() => null))?.page.getElementById("preview");
  if (words && mine === previews) byId("preview").textContent = words.textContent;
});

// An event keeps its length when its start is moved, so that the form shows what will be saved.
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
