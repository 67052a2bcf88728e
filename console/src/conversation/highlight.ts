const NAME = "found";

/**
 * Highlights `text` in the scroller's current row and scrolls to it, once that row has it.
 * The row's content arrives later than the row, and is drawn again whenever it scrolls back in.
 */
export function highlightInCurrentRow(scroller: HTMLElement, text: string): () => void {
  const pattern = new RegExp(literal(text).replace(/\s+/g, "\\s+"), "gi");
  let hasScrolled = false;

  function update() {
    const row = scroller.querySelector("[aria-current]");
    const ranges = row ? matches(row.querySelector(".fold-body") ?? row, pattern) : [];
    // Older browsers only scroll.
    CSS.highlights?.set(NAME, new Highlight(...ranges));
    if (ranges[0] && !hasScrolled) {
      hasScrolled = true;
      bringIntoView(ranges[0], scroller);
    }
  }

  const observer = new MutationObserver(() => requestAnimationFrame(update));
  observer.observe(scroller, { childList: true, subtree: true });
  update();
  return () => {
    observer.disconnect();
    CSS.highlights?.delete(NAME);
  };
}

/** The source of a pattern that matches exactly this text. */
export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function matches(root: Element, pattern: RegExp): Range[] {
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const match of (node.nodeValue ?? "").matchAll(pattern)) {
      const range = new Range();
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      ranges.push(range);
    }
  }
  return ranges;
}

function bringIntoView(range: Range, scroller: HTMLElement): void {
  for (const box of [range.startContainer.parentElement?.closest("pre"), scroller]) {
    if (!box) continue;
    const below = range.getBoundingClientRect().bottom - box.getBoundingClientRect().top;
    if (below > box.clientHeight) box.scrollTop += below - box.clientHeight / 2;
  }
}
