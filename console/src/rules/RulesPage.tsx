import "./rules.css";
import { ShieldCheck } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Rule } from "../api/types";
import { canOperate } from "../bootstrap";
import { projects } from "../state/collections";
import { useList } from "../state/resource";
import { Button } from "../ui/Button";
import { formatMoment } from "../ui/Elapsed";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page, Row } from "../ui/Page";
import { plural } from "../ui/words";
import { RuleOffers } from "./RuleOffers";

export function RulesPage() {
  const rules = useList("/rules", {}, ["rules", "projects"]);
  const [revoking, setRevoking] = useState<Rule>();
  const byProject = (projects.data.value ?? [])
    .map((project) => ({
      project,
      own: rules.data.value?.filter((rule) => rule.project_id === project.id) ?? [],
    }))
    .filter(({ own }) => own.length > 0);

  async function revoke({ id, project_id }: Rule) {
    await request("DELETE", "/projects/{project_id}/rules/{id}", { path: { project_id, id } });
    await rules.refresh();
  }

  return (
    <Page
      title="Rules"
      lead="What agents may do in a project without asking. Denials, plan mode and required approvals still come first."
    >
      <ErrorNotice error={rules.error.value} />
      {rules.data.value?.length === 0 && (
        <Empty icon={ShieldCheck}>
          No project has a rule. Answer a request with <strong>Always, in this project</strong> to
          make one.
        </Empty>
      )}
      {byProject.map(({ project, own }) => (
        <section key={project.id} aria-label={project.name}>
          <h2>{project.name}</h2>
          <ul class="rows">
            {own.map((rule) => (
              <Row
                key={rule.id}
                icon={ShieldCheck}
                title={<code class="rule-text">{rule.rule}</code>}
                detail={`By ${rule.author}, ${formatMoment(rule.created_at)} · ${usage(rule)}${rule.confined_only ? " · Only in a sandbox or a pool" : ""}`}
                actions={
                  canOperate && (
                    <Button aria-haspopup="dialog" onClick={() => setRevoking(rule)}>
                      Revoke
                    </Button>
                  )
                }
              />
            ))}
          </ul>
        </section>
      ))}
      <RuleOffers place={rules.data.value?.length} />
      {revoking && (
        <FormDialog
          title="Revoke rule"
          submitLabel="Revoke"
          destructive
          onSubmit={() => revoke(revoking)}
          onClose={() => setRevoking(undefined)}
        >
          <code class="rule-text">{revoking.rule}</code>
          <p>It stops at once, in running sessions too. The next such request asks again.</p>
        </FormDialog>
      )}
    </Page>
  );
}

function usage({ uses, last_used_at }: Rule): string {
  return last_used_at
    ? `Used ${plural(uses, "time")}, last ${formatMoment(last_used_at)}`
    : "Not used yet";
}
