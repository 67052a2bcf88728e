// Sends the admin's forms: once for a double click, with the CSRF token of the present login, and
// not at all while the login has ended, so that what was typed stays on the page.
window.commanderForms = (() => {
  const STATUS_URL = new URL("../../login/status", document.currentScript.src);
  // A submit that leaves the page in place, such as a download, must not block the form for good.
  const HOLD_MS = 10_000;
  const LIST_HOLD_MS = 1_000;
  const held = new Set();
  let released = null;

  /** Puts the present token in every form. Returns why this page cannot write, if it cannot. */
  async function renewLogin() {
    const login = await fetch(STATUS_URL).then((answer) => answer.json(), () => null).catch(() => null);
    if (!login) return "Commander did not answer. What you typed is still here, so try again.";
    for (const input of document.getElementsByName("csrfmiddlewaretoken")) input.value = login.csrf_token;
    if (!login.username) return "Your login has ended. Log in again in another tab, then try again here.";
    const author = document.querySelector("[name=_loaded]")?.dataset.user ?? login.username;
    if (author !== login.username) return `This page was opened by ${author}, and ${login.username} is logged in now. Reload it.`;
    return null;
  }

  function showProblem(form, text) {
    document.getElementById("login-problem")?.remove();
    const note = Object.assign(document.createElement("p"), { id: "login-problem", className: "notes is-error form-note", role: "alert" });
    const link = Object.assign(document.createElement("a"), { href: new URL("../admin/", STATUS_URL), target: "_blank" });
    link.append("Open Commander in another tab");
    note.append(text, link);
    (form.closest("#content") ? form : document.getElementById("content")).prepend(note);
    note.scrollIntoView({ block: "center" });
  }

  async function submitOnce(event) {
    const form = event.target;
    if (form === released || form.getAttribute("method")?.toLowerCase() !== "post") return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (held.has(form)) return;
    held.add(form);
    const problem = await renewLogin();
    if (problem && !form.matches("[action$='logout/']")) {
      held.delete(form);
      return showProblem(form, problem);
    }
    released = form;
    form.requestSubmit(event.submitter);
    released = null;
    setTimeout(() => held.delete(form), form.matches("#changelist-form") ? LIST_HOLD_MS : HOLD_MS);
  }

  /** Posts the form as it stands, with `action` set, and returns the HTML of the answer. */
  async function ask(form, action) {
    const post = () => {
      const body = new FormData(form);
      body.set(action, "1");
      return fetch(location.href, { method: "POST", body, redirect: "error" }).catch(() => null);
    };
    let answer = await post();
    if (!answer?.ok) {
      const problem = await renewLogin();
      if (problem) throw new Error(problem);
      if (answer?.status === 403) answer = await post();
    }
    if (!answer?.ok) throw new Error("The server gave no answer. Your edits are still here.");
    return answer.text();
  }

  /** A button with `data-test-into` tests what is typed, and shows the outcome in the element that it names. */
  async function test({ target }) {
    const button = target.closest("[data-test-into]");
    if (!button || button.ariaBusy) return;
    const outcome = document.getElementById(button.dataset.testInto);
    button.ariaBusy = "true";
    outcome.replaceChildren(Object.assign(document.createElement("p"), { className: "notes", textContent: "Testing…" }));
    try {
      outcome.innerHTML = await ask(document.querySelector("[name=_loaded]").form, "_test"); // escaped by the server's template
    } catch (error) {
      outcome.firstChild.textContent = error.message;
    }
    button.ariaBusy = null;
  }

  addEventListener("submit", submitOnce, true);
  addEventListener("click", test);
  addEventListener("pageshow", () => held.clear());
  return { ask };
})();
