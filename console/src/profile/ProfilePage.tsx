import "./profile.css";
import { Check } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Me } from "../api/types";
import { canOperate } from "../bootstrap";
import { usableAccounts } from "../hosts/hosts";
import { useAction } from "../state/action";
import { useForm } from "../state/form";
import { useRead } from "../state/resource";
import { Button } from "../ui/Button";
import { DraftNotice } from "../ui/DraftNotice";
import { CheckField, SelectField, TextField } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { SignOn } from "./SignOn";

export function ProfilePage() {
  const resource = useRead("/me", {}, ["profiles", "accounts"]);
  const me = resource.data.value;
  return (
    <Page title="Profile" lead="Who you are to git and your forge, and the account that you bill.">
      <ErrorNotice error={resource.error.value} />
      {me && <ProfileForm me={me} onSaved={resource.refresh} />}
      {me?.sign_on && <SignOn signOn={me.sign_on} />}
    </Page>
  );
}

function ProfileForm({ me, onSaved }: { me: Me; onSaved(): Promise<void> }) {
  const form = useForm({
    draft: "profile",
    row: me,
    fields: {
      git_name: String,
      git_email: String,
      forge_url: String,
      default_account_id: (text) => Number(text) || null,
    },
  });
  const [token, setToken] = useState("");
  const [removesToken, setRemovesToken] = useState(false);
  const [wasSaved, setWasSaved] = useState(false);
  const action = useAction();
  const isEdited = form.isEdited || Boolean(token) || removesToken;

  function save(event: Event) {
    event.preventDefault();
    // The token goes with the forge that this page shows, whatever another window has saved.
    const entered = token ? { forge_token: token, forge_url: form.values().forge_url } : {};
    action.run(async () => {
      await form.patch("/me", undefined as never, removesToken ? { forge_token: "" } : entered);
      setToken("");
      setRemovesToken(false);
      await onSaved();
      setWasSaved(true);
    });
  }

  const accountOptions = usableAccounts().map(({ id, name, host_name }) => ({
    id,
    name: host_name ? `${name}, on ${host_name}` : name,
  }));

  return (
    <form class="profile" onSubmit={save}>
      <DraftNotice draft={form} />
      <Part title="Commits" about="Your sessions commit under this name from their next launch on.">
        <TextField label="Git name" placeholder="The machine's own" {...form.bind("git_name")} />
        <TextField
          label="Git email"
          inputMode="email"
          placeholder="The machine's own"
          {...form.bind("git_email")}
        />
      </Part>
      {canOperate && (
        <>
          <Part
            title="Pushes and pull requests"
            about="When you push, land or open a pull request, Commander uses your token. Agents are not given it."
          >
            <TextField
              label="Forge address"
              hint="The token is sent to this forge and to no other."
              list="profile-forges"
              inputMode="url"
              placeholder={me.forges[0] ?? "https://github.com"}
              {...form.bind("forge_url")}
            />
            <datalist id="profile-forges">
              {me.forges.map((site) => (
                <option key={site} value={site} />
              ))}
            </datalist>
            <TextField
              label="Forge token"
              hint="It needs to write to repositories and their pull requests. It is never shown again."
              type="password"
              autocomplete="new-password"
              placeholder={me.has_forge_token ? "Stored. Type to replace it." : ""}
              disabled={removesToken}
              value={token}
              onValue={setToken}
            />
            {me.has_forge_token && (
              <CheckField
                label="Remove the stored token"
                checked={removesToken}
                onValue={setRemovesToken}
              />
            )}
          </Part>
          <Part title="Billing" about="Your sessions run on this account, unless you pick another.">
            <SelectField
              label="Default account"
              options={[{ id: "", name: "The machine's default" }, ...accountOptions]}
              {...form.bind("default_account_id")}
            />
          </Part>
        </>
      )}
      <ErrorNotice error={action.error} />
      <footer>
        <span role="status">
          {wasSaved && !isEdited && (
            <>
              <Check /> Saved
            </>
          )}
        </span>
        <Button type="submit" variant="primary" busy={action.busy} disabled={!isEdited}>
          Save
        </Button>
      </footer>
    </form>
  );
}

function Part(props: { title: string; about: string; children: ComponentChildren }) {
  return (
    <section class="profile-part">
      <header>
        <h2>{props.title}</h2>
        <p>{props.about}</p>
      </header>
      <div>{props.children}</div>
    </section>
  );
}
