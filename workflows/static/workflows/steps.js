// Draws a workflow's steps as a list, and keeps them in the form's hidden text.
document.addEventListener("DOMContentLoaded", () => {
  const HINTS = {
    agent: "Commander commits what it changes.",
    review: "It must approve or ask for changes, which sends the work back to its author.",
    check: "A failure sends the work back to its author. A project with no check skips this, unless the work would land unseen.",
    approve: "The run waits in the inbox.",
    pull_request: "Pushes the commit that has passed. The project needs a forge integration.",
    land: "Squashes the commit that has passed onto the base. It must come last.",
  };
  const editor = document.querySelector("[data-steps]");
  if (!editor) return;
  const carrier = editor.querySelector(":scope > textarea");
  const list = editor.querySelector("ol");
  const adders = [...editor.querySelectorAll("[data-add]")];
  const part = (item, name) => item.querySelector(`[data-part=${name}]`);

  function kindOf(step) {
    if (step.persona_id) return step.verdict ? "review" : "agent";
    return Object.keys(HINTS).find((kind) => step[kind]) ?? "agent";
  }

  function add(kind, step) {
    const item = editor.querySelector("template").content.firstElementChild.cloneNode(true);
    item.dataset.kind = kind;
    part(item, "title").textContent = adders.find((one) => one.dataset.add === kind).textContent;
    part(item, "hint").textContent = HINTS[kind];
    if (kind === "agent" || kind === "review") {
      const persona = part(item, "persona");
      const wanted = step.persona_id ?? (kind === "review" ? "reviewer" : "developer");
      if (![...persona.options].some(({ value }) => value === wanted)) {
        persona.add(new Option(`${wanted} (deleted)`, wanted));
      }
      persona.value = wanted;
      part(item, "task").value = step.task ?? "";
    } else {
      part(item, "persona").remove();
      part(item, "task").remove();
    }
    if (kind === "agent") part(item, "author").firstElementChild.checked = Boolean(step.author);
    else part(item, "author").remove();
    list.append(item);
    return item;
  }

  // Its keys are in the order in which the server writes them, so an untouched step is the same text.
  function stepOf(item) {
    const { kind } = item.dataset;
    if (!part(item, "persona")) return { [kind]: true };
    return {
      author: part(item, "author")?.firstElementChild.checked || undefined,
      persona_id: part(item, "persona").value,
      task: part(item, "task").value,
      verdict: kind === "review" || undefined,
    };
  }

  function refresh() {
    const items = [...list.children];
    const workers = items.filter((item) => item.dataset.kind === "agent");
    for (const item of items) {
      item.querySelector("[data-move='-1']").disabled = item === items[0];
      item.querySelector("[data-move='1']").disabled = item === items.at(-1);
    }
    for (const item of workers) part(item, "author").hidden = workers.length < 2;
    for (const button of adders) button.disabled = items.length >= Number(editor.dataset.most);
  }

  function store() {
    const lines = [...list.children].map((item) => JSON.stringify(stepOf(item)));
    carrier.value = `[\n${lines.join(",\n")}\n]`;
    carrier.dispatchEvent(new Event("input", { bubbles: true }));
    refresh();
  }

  list.addEventListener("input", store);
  editor.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    const item = button.closest("li");
    if (button.dataset.add) {
      const added = add(button.dataset.add, {});
      const landing = list.querySelector("[data-kind=land]");
      if (landing && landing !== added) landing.before(added);
      part(added, "task")?.focus();
    } else if (button.dataset.move === "-1") item.after(item.previousElementSibling);
    else if (button.dataset.move === "1") item.before(item.nextElementSibling);
    else item.remove();
    store();
  });

  for (const step of JSON.parse(carrier.value || "[]") ?? []) add(kindOf(step), step);
  refresh();
});
