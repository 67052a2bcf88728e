// Keeps what is typed in an admin form in this browser until it is saved, and offers it on return.
// A password, a file and a field marked `data-secret` are never kept.
addEventListener("DOMContentLoaded", () => {
  const PREFIX = "commander.admin-draft.v1:";
  const SUBMITTED = "commander.admin-draft.submitted";
  const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
  const NEVER_KEPT = "[type=password], [type=file], [data-secret], [name=csrfmiddlewaretoken]";

  function read(key) {
    try {
      const draft = JSON.parse(localStorage.getItem(key));
      return Date.now() - draft.at < KEPT_MS ? draft : null;
    } catch {
      return null;
    }
  }

  function forgetSavedAndOldDrafts() {
    const submitted = sessionStorage.getItem(SUBMITTED);
    sessionStorage.removeItem(SUBMITTED);
    if (submitted && document.cookie.split("; ").includes("commander_saved=1")) localStorage.removeItem(submitted);
    if (submitted) document.cookie = "commander_saved=; max-age=0; path=/";
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(PREFIX) && !read(key)) localStorage.removeItem(key);
    }
  }

  function keyOfPage(user) {
    const query = new URLSearchParams(location.search);
    query.delete("_changelist_filters");
    return `${PREFIX}${user}:${location.pathname}?${query}`;
  }

  function fieldsOf(form) {
    const secret = new Set([...form.querySelectorAll(NEVER_KEPT)].map((input) => input.name));
    return [...new FormData(form)].filter(([name]) => !secret.has(name) && !name.includes("__prefix__"));
  }

  /** The server draws the draft, since only it can lay it over what has been saved meanwhile. */
  function restore(draft) {
    const carrier = Object.assign(document.createElement("form"), { method: "post", hidden: true });
    for (const [name, value] of [...draft.fields, ["csrfmiddlewaretoken", ""], ["_restore", "1"]]) {
      carrier.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    }
    document.body.append(carrier);
    carrier.requestSubmit();
  }

  forgetSavedAndOldDrafts();
  const state = document.querySelector("[name=_loaded]");
  if (!state) return;
  const { form } = state;
  const key = keyOfPage(state.dataset.user);
  const offer = form.querySelector(".draft-offer");
  const isUnsaved = "unsaved" in state.dataset;
  const untouched = isUnsaved ? null : JSON.stringify(fieldsOf(form));
  const offered = isUnsaved ? null : read(key);
  let hasWritten = false;

  if (offered) {
    offer.hidden = false;
    offer.querySelector("time").textContent = new Date(offered.at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    offer.querySelector("[data-draft=restore]").addEventListener("click", () => {
      localStorage.setItem(key, JSON.stringify(offered));
      restore(offered);
    });
    offer.querySelector("[data-draft=discard]").addEventListener("click", () => {
      if (!hasWritten) localStorage.removeItem(key);
      offer.hidden = true;
    });
  }

  function keep() {
    const fields = fieldsOf(form);
    try {
      if (JSON.stringify(fields) !== untouched) {
        localStorage.setItem(key, JSON.stringify({ at: Date.now(), fields }));
        hasWritten = true;
      } else if (hasWritten) localStorage.removeItem(key);
    } catch {
      // The browser's storage is full. The form itself still works.
    }
  }

  for (const kind of ["input", "change"]) form.addEventListener(kind, keep);
  document.addEventListener("formset:removed", keep);
  form.addEventListener("submit", () => {
    document.cookie = "commander_saved=; max-age=0; path=/";
    sessionStorage.setItem(SUBMITTED, key);
  });
});
