import { Download, ExternalLink, Globe, MessagesSquare, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { request } from "../api/client";
import { Consequences } from "../deletion/Consequences";
import { conversationPath } from "../history/links";
import { useRead } from "../state/resource";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { formatMoment } from "../ui/Elapsed";
import { Select } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { Content } from "./Content";
import { type ArtifactDetail, fileUrl, lookOf } from "./files";

const NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };

export function Viewer({ id, onClose }: { id: number; onClose(): void }) {
  const { data, error } = useRead("/artifacts/{id}", { path: { id } }, ["artifacts"]);
  if (data.value) return <OpenArtifact artifact={data.value} onClose={onClose} />;
  return error.value ? (
    <Dialog title="Cannot open this" onClose={onClose}>
      <div class="dialog-body">
        <ErrorNotice error={error.value} />
      </div>
    </Dialog>
  ) : null;
}

function OpenArtifact({ artifact, onClose }: { artifact: ArtifactDetail; onClose(): void }) {
  const { name, local_path, published_url, versions, source } = artifact;
  const [version, setVersion] = useState("");
  const [isDeleting, setDeleting] = useState(false);
  const chosen = versions.find(({ id }) => String(id) === version);
  const turn = chosen ?? artifact;
  const readAt = (chosen ?? (source.place === "store" ? versions.at(-1) : undefined))?.read_at;
  const spot = { agent: turn.agent_id, message: turn.message_id };
  const query: Record<string, string> = version ? { version } : {};
  const numbered = versions.map(({ id, made_at, read_at }, index) => ({
    id,
    name: `Version ${index + 1}, ${formatMoment(made_at)}${read_at ? " (read later)" : ""}`,
  }));
  const hasFile = Boolean(version || source.place);

  return (
    <>
      <Dialog title={name} onClose={onClose}>
        <div class="viewer-bar">
          <code class="truncate" title={local_path ?? undefined}>
            {local_path ?? published_url}
          </code>
          <div class="actions">
            {source.place === "store" && !version && <span class="badge">Stored copy</span>}
            {versions.length > 0 && (
              <Select
                label="Version"
                value={version}
                options={[{ id: "", name: "Current" }, ...numbered.toReversed()]}
                onValue={setVersion}
              />
            )}
            <Link class="button" href={conversationPath(artifact.claude_session_id, spot)}>
              <MessagesSquare /> Go to the turn
            </Link>
            {published_url && (
              <a class="button" href={published_url} {...NEW_TAB}>
                <Globe /> Open the link
              </a>
            )}
            {hasFile && ["page", "vector", "raster"].includes(lookOf(artifact)) && (
              <a class="button" href={fileUrl(artifact, "raw", query)} {...NEW_TAB}>
                <ExternalLink /> New tab
              </a>
            )}
            {hasFile && (
              <a class="button" href={fileUrl(artifact, "raw", { ...query, download: "true" })}>
                <Download /> Download
              </a>
            )}
            <IconButton icon={Trash2} label="Delete" onClick={() => setDeleting(true)} />
          </div>
        </div>
        {readAt && (
          <Notice tone="warning">
            This copy was read later, {formatMoment(readAt)}. The file had changed since the turn,
            so it may not be what the agent wrote.
          </Notice>
        )}
        {hasFile && <Content artifact={artifact} version={version} />}
        {!hasFile && local_path && <Notice tone="warning">{source.problem}</Notice>}
        {!local_path && <Empty icon={Globe}>This is a link, with no file on the server.</Empty>}
      </Dialog>
      {isDeleting && (
        <FormDialog
          title="Delete artifact"
          submitLabel="Delete"
          destructive
          onSubmit={() =>
            request("DELETE", "/artifacts/{id}", { path: { id: artifact.id } }).then(onClose)
          }
          onClose={() => setDeleting(false)}
        >
          <p>
            The stored versions of <strong>{name}</strong> cannot be recovered afterwards. The
            agent's own file stays where it is.
          </p>
          <Consequences kind="artifact" id={artifact.id} />
        </FormDialog>
      )}
    </>
  );
}
