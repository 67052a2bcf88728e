import "./screenshots.css";
import { MoveUpRight, Pen, Square, Type, Undo2 } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError, request } from "../api/client";
import { useAction } from "../state/action";
import { useDraft } from "../state/drafts";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { DraftNotice } from "../ui/DraftNotice";
import { ErrorNotice, Notice } from "../ui/Notice";
import { flatten, type Mark, type Point, paint, type Tool } from "./marks";
import { asDataUrl, imageUrl, type Screenshot } from "./uploads";

const TOOLS = [
  { tool: "pen", label: "Pen", icon: Pen },
  { tool: "arrow", label: "Arrow", icon: MoveUpRight },
  { tool: "box", label: "Box", icon: Square },
  { tool: "text", label: "Text", icon: Type },
] as const;
// They are painted into the image, so they do not follow the theme.
const COLOURS = {
  Red: "#f5222d",
  Amber: "#faad14",
  Blue: "#1677ff",
  Black: "#000000",
  White: "#ffffff",
};
const NO_MARKS: Mark[] = [];
const SHOWN_SIDE = 2400;

interface EditorProps {
  screenshot: Screenshot;
  onSaved(screenshot: Screenshot): void;
  onClose(): void;
}

/** Always starts from the pristine image, so that marks never pile up. */
export function Editor({ screenshot, onSaved, onClose }: EditorProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const words = useRef<HTMLInputElement>(null);
  const isDrawing = useRef(false);
  const [image, setImage] = useState<HTMLImageElement | null>();
  const draft = useDraft(`marks.${screenshot.id}`, NO_MARKS);
  const { value: marks, set: setMarks } = draft;
  const [tool, setTool] = useState<Tool>("arrow");
  const [colour, setColour] = useState(COLOURS.Red);
  const action = useAction();
  const last = marks.at(-1);
  const undo = () => setMarks((held) => held.slice(0, -1));

  useEffect(() => {
    const base = Object.assign(new Image(), { src: imageUrl(screenshot, "base") });
    base.onload = () => setImage(base);
    base.onerror = () => setImage(null);
  }, []);

  useLayoutEffect(() => {
    if (!canvas.current || !image) return;
    paint(
      canvas.current,
      image,
      marks,
      Math.min(SHOWN_SIDE / Math.max(image.width, image.height), 1),
    );
  }, [image, marks]);

  function pointOf({ clientX, clientY }: PointerEvent): Point {
    const { left = 0, top = 0, width = 1 } = canvas.current?.getBoundingClientRect() ?? {};
    const scale = (image?.naturalWidth ?? 0) / width;
    return { x: (clientX - left) * scale, y: (clientY - top) * scale };
  }

  function changeLast(change: (mark: Mark) => Partial<Mark>) {
    setMarks((held) =>
      held.map((mark) => (mark === held.at(-1) ? { ...mark, ...change(mark) } : mark)),
    );
  }

  function begin(event: PointerEvent) {
    if (!event.isPrimary || event.button !== 0) return;
    canvas.current?.setPointerCapture(event.pointerId);
    isDrawing.current = tool !== "text";
    const mark: Mark = { tool, colour, points: [pointOf(event)], text: "Text" };
    setMarks((held) => [...held, mark]);
  }

  function extend(event: PointerEvent) {
    if (isDrawing.current && event.isPrimary) {
      changeLast(({ points }) => ({ points: [...points, pointOf(event)] }));
    }
  }

  function end() {
    isDrawing.current = false;
  }

  /** In the click itself, or a phone would not raise its keyboard. */
  function askForWords() {
    if (tool !== "text") return;
    words.current?.focus();
    words.current?.select();
  }

  function onKey(event: KeyboardEvent) {
    if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target === words.current)
      return;
    event.preventDefault();
    undo();
  }

  async function save() {
    const png = image && (await flatten(image, marks));
    if (!png) throw new ApiError("The browser could not draw this image.", "BAD_IMAGE");
    const body = { data_url: await asDataUrl(png) };
    onSaved(
      await request("POST", "/screenshots/{id}/annotate", { path: { id: screenshot.id }, body }),
    );
    draft.discard();
    onClose();
  }

  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  return (
    <Dialog title="Annotate" onClose={onClose}>
      <div class="viewer-bar editor-bar">
        <fieldset aria-label="Tool">
          {TOOLS.map(({ tool: choice, ...looks }) => (
            <IconButton
              key={choice}
              {...looks}
              aria-pressed={choice === tool}
              onClick={() => setTool(choice)}
            />
          ))}
        </fieldset>
        <fieldset aria-label="Colour">
          {Object.entries(COLOURS).map(([name, value]) => (
            <button
              key={name}
              type="button"
              class="swatch"
              style={{ background: value }}
              aria-label={name}
              aria-pressed={value === colour}
              onClick={() => setColour(value)}
            />
          ))}
        </fieldset>
        <div class="field" data-idle={tool !== "text"}>
          <input
            ref={words}
            aria-label="Words"
            placeholder={tool === "text" ? "Pick a place, then type" : ""}
            readOnly={last?.tool !== "text"}
            value={last?.tool === "text" ? last.text : ""}
            onInput={({ currentTarget: { value } }) => changeLast(() => ({ text: value }))}
          />
        </div>
        <div class="actions">
          <IconButton icon={Undo2} label="Undo" disabled={!last} onClick={undo} />
          <Button
            variant="primary"
            disabled={!image}
            busy={action.busy}
            onClick={() => action.run(save)}
          >
            Save
          </Button>
        </div>
      </div>
      <DraftNotice draft={draft} />
      {screenshot.annotated_at && (
        <Notice tone="info">This is the original. Saving replaces the earlier marks.</Notice>
      )}
      {image === null && <Notice tone="error">The image could not be loaded.</Notice>}
      <ErrorNotice error={action.error} />
      <div class="viewer-picture">
        {image && (
          <canvas
            ref={canvas}
            class="editor-canvas"
            onPointerDown={begin}
            onPointerMove={extend}
            onLostPointerCapture={end}
            onClick={askForWords}
          />
        )}
      </div>
    </Dialog>
  );
}
