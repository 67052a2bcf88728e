// Draws a binding's tool_allow, which the form holds as JSON, as a checklist of its server's tools.
(() => {
  const HINTS = { read_only: "Read-only", additive: "Not destructive", destructive: "Destructive" };

  function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  function toolRow(tool, isChecked) {
    const box = element("input", { type: "checkbox", value: tool.name, checked: isChecked });
    const hint = tool.isMissing ? "Not offered" : (HINTS[tool.hint] ?? "No hint: may be destructive");
    const chip = element("span", { className: `chip hint-${tool.hint || "none"}` }, hint);
    const about = element("small", { title: tool.description }, tool.description);
    return element("label", {}, box, element("code", {}, tool.name), chip, about);
  }

  function draw(field, select) {
    const allowed = JSON.parse(field.value || "null");
    const offered = JSON.parse(select.dataset.tools)[select.value] ?? [];
    const missing = (allowed ?? []).filter((name) => !offered.some((tool) => tool.name === name));
    const tools = [...offered, ...missing.map((name) => ({ name, description: "", isMissing: true }))];
    const every = element("input", { type: "checkbox", checked: allowed === null });
    const rows = tools.map((tool) => toolRow(tool, allowed?.includes(tool.name) ?? true));
    const list = element("div", { className: "tool-list" });
    list.append(element("label", {}, every, element("strong", {}, "Every tool, including any that it adds later")), ...rows);
    if (select.value && !offered.length) {
      list.append(element("p", {}, "No tools are known. Press Test on the server's page to list them."));
    }
    const boxes = rows.map((row) => row.firstChild);
    list.addEventListener("input", ({ target }) => {
      if (target === every) for (const box of boxes) box.checked = every.checked;
      else every.checked = false;
      const chosen = boxes.filter((box) => box.checked).map((box) => box.value);
      field.value = JSON.stringify(every.checked ? null : chosen);
    });
    field.parentElement.querySelector(".tool-list")?.remove();
    field.after(list);
  }

  function enhance() {
    for (const field of document.querySelectorAll("[data-tool-allow]:not([hidden], [name*=__prefix__])")) {
      const select = field.form.elements[field.name.replace("tool_allow", "server_slug")];
      field.hidden = true;
      select.addEventListener("input", () => {
        // Another server's names mean nothing here, and a narrowed binding must not widen by itself.
        if (JSON.parse(field.value || "null") !== null) field.value = "[]";
        draw(field, select);
      });
      draw(field, select);
    }
  }

  document.addEventListener("DOMContentLoaded", enhance);
  document.addEventListener("formset:added", enhance);
})();
