import type { Schemas } from "../api/types";
import { serverPath } from "../bootstrap";

export type Artifact = Schemas["Artifact"];
export type ArtifactDetail = Schemas["ArtifactDetail"];

export type Look = "page" | "vector" | "raster" | "pdf" | "markdown" | "table" | "text" | "other";

const LOOKS: Record<string, Look> = {
  "text/html": "page",
  "image/svg+xml": "vector",
  "application/pdf": "pdf",
  "text/markdown": "markdown",
  "text/csv": "table",
  "text/plain": "text",
  "text/css": "text",
  "application/json": "text",
};

export function lookOf({ media_type }: Artifact): Look {
  return LOOKS[media_type ?? ""] ?? (media_type?.startsWith("image/") ? "raster" : "other");
}

/** The server ignores `at`, which makes the browser fetch a rewritten file again. */
export function fileUrl(
  { id, updated_at }: Artifact,
  form: "raw" | "thumbnail",
  query: Record<string, string> = {},
): string {
  return serverPath(
    `/api/artifacts/${id}/${form}?${new URLSearchParams({ ...query, at: updated_at })}`,
  );
}
