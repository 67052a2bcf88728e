import "./screenshots.css";
import { Images, Upload, X } from "lucide-preact";
import { useFilters } from "../history/filters";
import { usePages } from "../history/paging";
import { ProjectFilter, useFilledFilters } from "../projects/ProjectFilter";
import { Button } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { Tile } from "../ui/Tile";
import { ScreenshotDialog, titleOf } from "./ScreenshotDialog";
import { chooseImages, imageUrl, type Screenshot, useUploads } from "./uploads";

export function ScreenshotsPage() {
  const { get, set } = useFilters();
  const { query, isFiltered } = useFilledFilters(["q", "tag", "project"]);
  const { items, error, more } = usePages("/screenshots", { query: { ...query, limit: 48 } }, [
    "screenshots",
  ]);
  const { upload, isBusy } = useUploads({ project: get("project") || null }, () =>
    set({ q: "", tag: "" }),
  );
  const openId = Number(get("screenshot"));

  return (
    <Page
      title="Screenshots"
      lead="Paste or drop an image here, or on a session to send it to that agent."
      actions={
        <Button variant="primary" icon={Upload} busy={isBusy} onClick={() => chooseImages(upload)}>
          Upload
        </Button>
      }
    >
      <ProjectFilter label="Search descriptions, text, tags, messages and file names">
        {get("tag") && (
          <Button icon={X} title="Show every tag" onClick={() => set({ tag: "" })}>
            {get("tag")}
          </Button>
        )}
      </ProjectFilter>
      <ErrorNotice error={error} />
      {items?.length === 0 && (
        <Empty icon={Images}>{isFiltered ? "No screenshot matches." : "No screenshots yet."}</Empty>
      )}
      <ul class="tiles" aria-label="Screenshots">
        {items?.map((screenshot) => (
          <Tile
            key={screenshot.id}
            title={titleOf(screenshot)}
            detail={<Detail screenshot={screenshot} />}
            onOpen={() => set({ screenshot: String(screenshot.id) })}
          >
            <img alt="" loading="lazy" src={imageUrl(screenshot, "thumbnail")} />
          </Tile>
        ))}
      </ul>
      {more}
      {openId > 0 && (
        <ScreenshotDialog
          key={openId}
          id={openId}
          onTag={(tag) => set({ tag, q: "", screenshot: "" })}
          onClose={() => set({ screenshot: "" })}
        />
      )}
    </Page>
  );
}

function Detail({ screenshot }: { screenshot: Screenshot }) {
  const { tag_status, ai_tags, width, height, created_at } = screenshot;
  return (
    <>
      {tag_status === "failed" && <span class="badge error">Tagging failed</span>}
      {["pending", "working"].includes(tag_status) && <span class="badge info">Tagging…</span>}
      {["done", "off"].includes(tag_status) && (
        <span class="truncate">{ai_tags.join(", ") || `${width} × ${height}`}</span>
      )}
      <Elapsed since={created_at} />
    </>
  );
}
