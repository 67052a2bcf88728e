import "./artifacts.css";
import { File, FileStack, Globe } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Query } from "../api/routes";
import type { Session } from "../api/types";
import { useFilters } from "../history/filters";
import { usePages } from "../history/paging";
import { formatBytes } from "../ui/bytes";
import { Elapsed } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { Tile } from "../ui/Tile";
import { Rendered } from "./Content";
import { type Artifact, fileUrl, lookOf } from "./files";
import { Viewer } from "./Viewer";

const PAGE_SIZE = 48;
const MAX_FRAMED_BYTES = 2_000_000;

export function SessionArtifacts({ session }: { session: Session }) {
  return (
    <div class="session-artifacts">
      <ArtifactGallery
        query={{ session: session.id, include_images: true }}
        whenEmpty="Documents and images that this agent writes will appear here."
      />
    </div>
  );
}

/** A grid of artifacts. The open one is in the address, as `artifact`. */
export function ArtifactGallery({
  query,
  whenEmpty,
}: {
  query: Query<"/artifacts">;
  whenEmpty: string;
}) {
  const { items, error, more } = usePages("/artifacts", { query: { ...query, limit: PAGE_SIZE } }, [
    "artifacts",
  ]);
  const { get, set } = useFilters();
  const openId = Number(get("artifact"));
  return (
    <>
      <ErrorNotice error={error} />
      {items?.length === 0 && <Empty icon={FileStack}>{whenEmpty}</Empty>}
      <ul class="tiles" aria-label="Artifacts">
        {items?.map((artifact) => (
          <Tile
            key={artifact.id}
            title={artifact.name}
            detail={<Detail artifact={artifact} />}
            onOpen={() => set({ artifact: String(artifact.id) })}
          >
            <Thumbnail key={artifact.sha256} artifact={artifact} />
          </Tile>
        ))}
      </ul>
      {more}
      {openId > 0 && <Viewer key={openId} id={openId} onClose={() => set({ artifact: "" })} />}
    </>
  );
}

function Detail({ artifact }: { artifact: Artifact }) {
  const { local_path, published_url, size, version_count, updated_at } = artifact;
  return (
    <>
      {size === null ? (local_path ? "Not stored" : "Link") : formatBytes(size)}
      {version_count > 1 && <span class="badge">{version_count} versions</span>}
      {local_path && published_url && <Globe role="img" aria-label="Published" />}
      <Elapsed since={updated_at} />
    </>
  );
}

function Thumbnail({ artifact }: { artifact: Artifact }) {
  const [hasFailed, setFailed] = useState(false);
  const look = lookOf(artifact);
  if (!artifact.local_path) return <Globe />;
  if (artifact.size === null || hasFailed) return <File />;
  if (artifact.excerpt) {
    return (
      <div class="artifact-excerpt">
        <Rendered text={artifact.excerpt} look={look} />
      </div>
    );
  }
  if (look === "page" && artifact.size <= MAX_FRAMED_BYTES) {
    const src = fileUrl(artifact, "raw");
    return (
      <iframe class="artifact-miniature" sandbox="" loading="lazy" title="Preview" src={src} />
    );
  }
  if (!["vector", "raster", "pdf"].includes(look)) return <File />;
  const src = fileUrl(artifact, look === "vector" ? "raw" : "thumbnail");
  return (
    <img class={`${look}-look`} alt="" loading="lazy" src={src} onError={() => setFailed(true)} />
  );
}
