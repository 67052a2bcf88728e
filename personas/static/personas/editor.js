// The persona editor's byte count, live preview and recovery from a stale save.
const form = document.getElementById("persona_form");
const promptBox = form.elements.current_prompt;
const PREVIEW_DELAY_MS = 500;
const DRAFT_KEY = `commander.draft:${location.pathname}`;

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

function keepDraftAcrossReload() {
  const draft = JSON.parse(sessionStorage.getItem(DRAFT_KEY));
  sessionStorage.removeItem(DRAFT_KEY);
  if (draft) [promptBox.value, form.elements.note.value] = draft;
  document.getElementById("reapply")?.addEventListener("click", () => {
    sessionStorage.setItem(DRAFT_KEY, JSON.stringify([promptBox.value, form.elements.note.value]));
    location.assign(location.pathname);
  });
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
    const body = new FormData(form);
    body.set("_preview", "1");
    const answer = await fetch(location.pathname, { method: "POST", body, redirect: "error" }).catch(() => null);
    const html = answer?.ok ? await answer.text() : null;
    if (turn !== latest) return;
    if (html === null) panel.textContent = "The server gave no preview. Your edits are still here.";
    else panel.innerHTML = html; // escaped by the server's template
  };
  const schedule = () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, PREVIEW_DELAY_MS);
  };
  for (const kind of ["input", "change"]) form.addEventListener(kind, schedule);
  document.addEventListener("formset:removed", schedule);
  refresh();
}

if (promptBox) {
  keepDraftAcrossReload();
  countBytes();
}
suggestId();
followWithPreview();
