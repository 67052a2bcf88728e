import { LoaderCircle } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { useAction } from "../state/action";
import { ErrorNotice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { finishSignIn } from "./ConnectionDialogs";

/** Where a sign-in sends the browser back to. It passes the code on as the person who is logged in. */
export function CallbackPage() {
  const [, navigate] = useLocation();
  const action = useAction();
  useEffect(() => {
    const address = location.href;
    action.run(async () => {
      await finishSignIn(address);
      if (location.href === address) navigate("/connections", { replace: true });
    });
  }, []);

  return (
    <Page
      title="Connections"
      lead={action.error ? "Nothing was connected." : "Finishing the sign-in…"}
    >
      <ErrorNotice error={action.error} />
      <p>
        {action.error ? (
          <Link href="/connections" class="button" replace>
            Back to Connections
          </Link>
        ) : (
          <LoaderCircle class="spin" />
        )}
      </p>
    </Page>
  );
}
