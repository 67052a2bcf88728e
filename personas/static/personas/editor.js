// The persona editor's byte count, suggested ID and live preview.
const form = document.getElementById("persona_form");
const promptBox = form.elements.current_prompt;
const PREVIEW_DELAY_MS = 500;

function countBytes() {
  const limit = Number(promptBox.dataset.byteLimit);
  const counter = document.createElement("output");
  counter.className = "byte-count";
  promptBox.after(counter);
  const show = () => {
    const size = new TextEncoder().encode(promptBox.value).length;
    counter.textContent = `${size.toLocaleString("en")} of ${limit.toLocaleString("en")} bytes`;
    counter.classList.toggle("is-over", size > limit);
  };
  promptBox.addEventListener("input", show);
  show();
}

function suggestId() {
  const [name, id] = [form.elements.namedItem("name"), form.elements.namedItem("id")];
  if (!id || id.value) return;
  const follow = () => {
    id.value = name.value.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  };
  name.addEventListener("input", follow);
  id.addEventListener("input", () => name.removeEventListener("input", follow));
}

function followWithPreview() {
  const panel = document.getElementById("launch-preview-body");
  let timer;
  let latest = 0;
  const refresh = async () => {
    const turn = ++latest;
    try {
      const html = await commanderForms.ask(form, "_preview");
      if (turn === latest) panel.innerHTML = html; // escaped by the server's template
    } catch (error) {
      if (turn === latest) panel.textContent = error.message;
    }
  };
  const schedule = () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, PREVIEW_DELAY_MS);
  };
  for (const kind of ["input", "change"]) form.addEventListener(kind, schedule);
  document.addEventListener("formset:removed", schedule);
  refresh();
}

if (promptBox) countBytes();
suggestId();
followWithPreview();
