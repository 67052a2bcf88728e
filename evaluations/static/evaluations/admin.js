// Sends the editor's unsaved text to an evaluation, and keeps an estimate and a report current.
(() => {
  const REFRESH_MS = 3000;
  const UPDATE_DELAY_MS = 400;

  /** In a new tab, so that the editor keeps what was typed. */
  function evaluate({ currentTarget: button }) {
    const { csrfmiddlewaretoken, current_prompt: text, model } = button.form.elements;
    const form = Object.assign(document.createElement("form"), { method: "post", action: button.dataset.evaluate, target: "_blank" });
    for (const [name, field] of Object.entries({ csrfmiddlewaretoken, text, model, _from_editor: { value: "1" } })) {
      if (field) form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value: field.value }));
    }
    document.body.append(form);
    form.submit();
    form.remove();
  }

  function followPlan(form) {
    let timer;
    let latest = 0;
    const update = async () => {
      const turn = ++latest;
      const html = await commanderForms.ask(form, "_estimate").catch(() => null); // Update and Start still work
      const fresh = html && new DOMParser().parseFromString(html, "text/html").getElementById("plan");
      if (!fresh || turn !== latest) return;
      const [budget, suggested] = [form.elements.budget_usd, form.elements.suggested.value];
      const typed = budget.value !== suggested || budget === document.activeElement;
      if (typed) fresh.elements.budget_usd.value = budget.value;
      for (const name of ["estimated", "suggested"]) form.elements[name].value = fresh.elements[name].value;
      form.querySelector("aside").replaceWith(fresh.querySelector("aside"));
    };
    form.addEventListener("input", ({ target }) => {
      if (["text", "budget_usd"].includes(target.name)) return;
      clearTimeout(timer);
      timer = setTimeout(update, UPDATE_DELAY_MS);
    });
  }

  async function followReport(shown = "") {
    const answer = document.hidden ? null : await fetch(location.href, { redirect: "error" }).catch(() => null);
    const fresh = answer?.ok && new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("report");
    const state = fresh ? fresh.textContent + fresh.querySelector(".run-grid").innerHTML : shown;
    if (state !== shown) document.getElementById("report").replaceWith(fresh);
    if (document.querySelector("#report[data-live]")) setTimeout(followReport, REFRESH_MS, state);
  }

  document.querySelector("[data-evaluate]")?.addEventListener("click", evaluate);
  if (document.getElementById("plan")) followPlan(document.getElementById("plan"));
  if (document.querySelector("#report[data-live]")) setTimeout(followReport, REFRESH_MS);
})();
