import { Fingerprint } from "lucide-preact";
import { request } from "../api/client";
import type { Me } from "../api/types";
import { useAction } from "../state/action";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Row } from "../ui/Page";

/** Whether the user signs in through the provider, and the way to start. */
export function SignOn({ signOn }: { signOn: NonNullable<Me["sign_on"]> }) {
  const action = useAction();
  const link = () =>
    action.run(async () => location.assign((await request("POST", "/me/sign-on")).url));

  const title = (
    <>
      Log in with {signOn.name}
      {signOn.is_linked && <span class="badge success">Linked</span>}
    </>
  );
  const detail = signOn.is_linked
    ? ["You can log in there.", signOn.sets_role && "Your role follows your groups."]
    : [
        "Link your account there to this user.",
        signOn.sets_role && "Your groups then set your role.",
      ];
  const button = !signOn.is_linked && (
    <Button busy={action.busy} onClick={link}>
      Link
    </Button>
  );
  return (
    <ul class="rows">
      <Row
        icon={Fingerprint}
        title={title}
        detail={detail.filter(Boolean).join(" ")}
        actions={button}
      >
        <ErrorNotice error={action.error} />
      </Row>
    </ul>
  );
}
