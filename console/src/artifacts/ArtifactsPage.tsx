import { BrushCleaning, Ellipsis, History, Images, RefreshCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { request } from "../api/client";
import { useFilters } from "../history/filters";
import { ProjectFilter, useFilledFilters } from "../projects/ProjectFilter";
import { useAction } from "../state/action";
import { Button } from "../ui/Button";
import { CheckField } from "../ui/Field";
import { Menu } from "../ui/Menu";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { ArtifactGallery } from "./ArtifactGallery";

async function sync(full: boolean): Promise<string> {
  const { added, stored } = await request("POST", "/artifacts/sync", { body: { full } });
  return added || stored ? `New artifacts: ${added}. New versions: ${stored}.` : "All up to date.";
}

async function prune(): Promise<string> {
  const { pruned } = await request("POST", "/artifacts/prune");
  return pruned ? `Lost artifacts removed: ${pruned}.` : "There is nothing to prune.";
}

export function ArtifactsPage() {
  const { get, set } = useFilters();
  const { query, isFiltered } = useFilledFilters(["q", "project", "include_images"]);
  const action = useAction();
  const [outcome, setOutcome] = useState("");

  function run(work: () => Promise<string>) {
    setOutcome("");
    action.run(() => work().then(setOutcome));
  }

  const actions = (
    <div class="actions">
      <Link class="button quiet" href="/screenshots">
        <Images /> Screenshots
      </Link>
      <Button icon={RefreshCw} busy={action.busy} onClick={() => run(() => sync(false))}>
        Sync
      </Button>
      <Menu
        label="More actions"
        icon={Ellipsis}
        items={[
          {
            label: "Read everything again",
            detail: "After a change to the kinds that are captured",
            icon: History,
            run: () => run(() => sync(true)),
          },
          {
            label: "Prune",
            detail: "Remove those with no file, copy or link",
            icon: BrushCleaning,
            run: () => run(prune),
          },
        ]}
      />
    </div>
  );

  return (
    <Page
      title="Artifacts"
      lead="What agents wrote and published, with every version."
      actions={actions}
    >
      <ErrorNotice error={action.error} />
      {outcome && <Notice tone="info">{outcome}</Notice>}
      <ProjectFilter label="Filter by name or path">
        <CheckField
          label="Other images"
          checked={Boolean(get("include_images"))}
          onValue={(isOn) => set({ include_images: isOn ? "1" : "" })}
        />
      </ProjectFilter>
      <ArtifactGallery
        query={query}
        whenEmpty={
          isFiltered
            ? "No artifact matches."
            : "Ask an agent for a report, a diagram or a table, and it will appear here."
        }
      />
    </Page>
  );
}
