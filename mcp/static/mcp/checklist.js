// Draws a binding's tools, each off, allowed or asking. The form holds that as JSON, in tool_allow and tool_modes.
(() => {
  const HINTS = { read_only: "Read-only", additive: "Not destructive", destructive: "Destructive" };
  const MODES = { off: "Off", allowed: "Allowed", asks: "Asks" };

  function element(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children);
    return node;
  }

  class ToolList {
    constructor(allowField) {
      const sibling = (name) => allowField.form.elements[allowField.name.replace("tool_allow", name)];
      this.allowField = allowField;
      this.modesField = sibling("tool_modes");
      this.server = sibling("server_slug");
      this.approval = sibling("require_approval");
      allowField.hidden = this.modesField.hidden = true;
      this.modesField.closest(".form-row").style.display = "none";
      this.server.addEventListener("input", () => {
        // Another server's names mean nothing here, and a narrowed binding must not widen by itself.
        const isWhole = this.allowed === null && Object.values(this.modes).every((mode) => mode === "allowed");
        this.store(isWhole ? null : [], new Map());
        this.draw();
      });
      this.approval.addEventListener("input", () => this.show());
      this.draw();
    }

    get allowed() {
      return JSON.parse(this.allowField.value || "null");
    }

    get modes() {
      return JSON.parse(this.modesField.value || "null") ?? {};
    }

    ownMode(name) {
      if (this.allowed?.includes(name) === false) return "off";
      return Object.hasOwn(this.modes, name) ? this.modes[name] : undefined;
    }

    // What a tool with no mode of its own does. `mcp/policy.py` decides the same for a launch.
    get defaultMode() {
      if (this.approval.value !== "unknown") return this.approval.value === "true" ? "asks" : "allowed";
      const isRisky = (tool) => !tool.isMissing && !this.ownMode(tool.name) && !["read_only", "additive"].includes(tool.hint);
      const isTrusted = JSON.parse(this.server.dataset.trusted).includes(this.server.value);
      return isTrusted && !this.tools.some(isRisky) ? "allowed" : "asks";
    }

    store(allowed, modes) {
      this.allowField.value = JSON.stringify(allowed);
      this.modesField.value = JSON.stringify(Object.fromEntries(modes));
    }

    // Saves each tool's own mode. Without later tools, those that are off are simply not listed.
    change(chosen, takesLater) {
      const own = this.tools.map(({ name }) => [name, chosen.has(name) ? chosen.get(name) : this.ownMode(name)]);
      const kept = own.filter(([, mode]) => takesLater || mode !== "off");
      this.store(takesLater ? null : kept.map(([name]) => name), new Map(kept.filter(([, mode]) => mode)));
      this.show();
      this.allowField.dispatchEvent(new Event("input", { bubbles: true }));
    }

    row(tool) {
      const buttons = Object.entries(MODES).map(([mode, label]) => {
        const choose = () => this.change(new Map([[tool.name, mode]]), this.allowed === null && mode !== "off");
        return element("button", { type: "button", value: mode, onclick: choose }, label);
      });
      const group = element("span", { className: "modes", role: "group", ariaLabel: tool.name }, ...buttons);
      const hint = tool.isMissing ? "Not offered" : (HINTS[tool.hint] ?? "No hint: may be destructive");
      const chip = element("span", { className: `chip hint-${tool.hint || "none"}` }, hint);
      const about = element("small", { title: tool.description }, tool.description);
      return element("div", { className: "tool" }, element("code", {}, tool.name), chip, group, about);
    }

    draw() {
      const offered = JSON.parse(this.server.dataset.tools)[this.server.value] ?? [];
      const named = new Set([...(this.allowed ?? []), ...Object.keys(this.modes)]);
      const missing = [...named].filter((name) => !offered.some((tool) => tool.name === name));
      this.tools = [...offered, ...missing.map((name) => ({ name, description: "", isMissing: true }))];
      this.rows = this.tools.map((tool) => this.row(tool));
      this.later = element("input", { type: "checkbox", oninput: () => this.change(new Map(), this.later.checked) });
      const reset = () => {
        const on = this.tools.filter(({ name }) => this.ownMode(name) !== "off");
        this.change(new Map(on.map(({ name }) => [name, undefined])), this.later.checked);
      };
      this.reset = element("button", { type: "button", className: "reset", onclick: reset }, "Use the default");
      const label = element("label", {}, this.later, element("strong", {}, "Also any tool that it adds later"));
      this.warning = element("p", { className: "hint-none", role: "status" });
      this.list?.remove();
      this.list = element("div", { className: "tool-list" }, element("div", {}, label, this.reset), this.warning, ...this.rows);
      this.allowField.after(this.list);
      this.show();
    }

    show() {
      const fallback = this.defaultMode;
      this.tools.forEach((tool, index) => {
        const own = this.ownMode(tool.name);
        for (const button of this.rows[index].querySelectorAll("button")) {
          button.ariaPressed = String(button.value === (own ?? fallback));
          button.classList.toggle("is-default", !own);
          button.title = !own && button.value === fallback ? "By default" : "";
        }
      });
      this.later.checked = this.allowed === null;
      this.reset.hidden = Object.values(this.modes).every((mode) => mode === "off");
      this.warning.textContent = this.warningText();
      this.warning.hidden = !this.warning.textContent;
    }

    warningText() {
      if (!this.server.value) return "";
      if (this.tools.every((tool) => tool.isMissing)) return "No tools are known. Press Test on the server's page to list them.";
      const missing = this.tools.filter((tool) => tool.isMissing && this.ownMode(tool.name) !== "off");
      const names = missing.map((tool) => tool.name).join(", ");
      return names && `${this.server.value} did not offer ${names} when it was last tested.`;
    }
  }

  function enhance() {
    for (const field of document.querySelectorAll("[data-tool-allow]:not([hidden], [name*=__prefix__])")) new ToolList(field);
  }

  document.addEventListener("DOMContentLoaded", enhance);
  document.addEventListener("formset:added", enhance);
})();
