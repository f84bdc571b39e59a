// Today's message box: Enter sends, and a message that could not be sent is given back.

let unsent = null;

// Empties the message box. Returns the message's `once`, and what gives the message back.
function takeMessage(box) {
  const text = box.value;
  const once = unsent?.text === text ? unsent.once : crypto.getRandomValues(new Uint32Array(4)).join("-");
  box.value = "";
  unsent = null;
  // It may have arrived all the same, so sending it again is the same message.
  const giveBack = () => {
    if (box.value) setAside(text, once);
    else [unsent, box.value] = [{ text, once }, text];
    box.scrollIntoView({ block: "center" }); // Out from under the warning.
  };
  return { once, giveBack };
}

// Shows a message above the box, which has another in it by now.
function setAside(text, once) {
  const form = byId("set-aside").content.firstElementChild.cloneNode(true);
  form.querySelector(".words").textContent = form.elements.text.value = text;
  form.elements.once.value = once;
  byId("say").before(form);
}

addEventListener("beforeunload", (event) => {
  if (document.querySelector(".unsent")) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.target.id !== "message" || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
