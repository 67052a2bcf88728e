import { MAX_BYTES } from "./uploads";

export type Tool = "pen" | "arrow" | "box" | "text";

/** In the image's own pixels. */
export interface Point {
  x: number;
  y: number;
}

export interface Mark {
  tool: Tool;
  colour: string;
  points: [Point, ...Point[]];
  text?: string;
}

const MAX_CANVAS_PIXELS = 16_000_000; // more is blank on iOS
const HEAD_ANGLE = Math.PI / 7;

/** Draws the pristine image and then the marks, at `scale` times its size at most. */
export function paint(
  canvas: HTMLCanvasElement,
  image: HTMLImageElement,
  marks: Mark[],
  scale = 1,
) {
  const { naturalWidth: width, naturalHeight: height } = image;
  const factor = Math.min(scale, Math.sqrt(MAX_CANVAS_PIXELS / (width * height)));
  canvas.width = Math.max(Math.round(width * factor), 1);
  canvas.height = Math.max(Math.round(height * factor), 1);
  const pen = canvas.getContext("2d");
  if (!pen) return;
  pen.scale(canvas.width / width, canvas.height / height);
  pen.drawImage(image, 0, 0);
  pen.lineCap = pen.lineJoin = "round";
  const stroke = Math.max(3, Math.max(width, height) / 300);
  for (const mark of marks) draw(pen, mark, stroke);
}

function draw(pen: CanvasRenderingContext2D, mark: Mark, stroke: number): void {
  const [from] = mark.points;
  const to = mark.points.at(-1) ?? from;
  pen.strokeStyle = pen.fillStyle = mark.colour;
  pen.lineWidth = stroke;
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  switch (mark.tool) {
    case "pen":
      for (const { x, y } of mark.points) pen.lineTo(x + 0.01, y); // so that a tap leaves a dot
      break;
    case "box":
      pen.rect(from.x, from.y, to.x - from.x, to.y - from.y);
      break;
    case "arrow":
      pen.lineTo(to.x, to.y);
      for (const turn of [-HEAD_ANGLE, HEAD_ANGLE]) {
        const angle = Math.atan2(from.y - to.y, from.x - to.x) + turn;
        pen.moveTo(to.x, to.y);
        pen.lineTo(to.x + 6 * stroke * Math.cos(angle), to.y + 6 * stroke * Math.sin(angle));
      }
      break;
    case "text":
      pen.font = `600 ${7 * stroke}px "Inter Variable", sans-serif`;
      pen.textBaseline = "middle";
      pen.strokeStyle = mark.colour === "#ffffff" ? "black" : "white"; // legible on anything
      pen.strokeText(mark.text ?? "", from.x, from.y);
      pen.fillText(mark.text ?? "", from.x, from.y);
  }
  pen.stroke();
}

/** One PNG. A photo's may be too large to send, and is then scaled down until it fits. */
export async function flatten(image: HTMLImageElement, marks: Mark[]): Promise<Blob | null> {
  const canvas = document.createElement("canvas");
  for (let scale = 1; ; scale = (0.75 * canvas.width) / image.naturalWidth) {
    paint(canvas, image, marks, scale);
    const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, "image/png"));
    if (!png || png.size <= MAX_BYTES) return png;
  }
}
