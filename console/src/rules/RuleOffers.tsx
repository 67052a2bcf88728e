import "./rules.css";
import { Lightbulb } from "lucide-preact";
import { request } from "../api/client";
import type { RuleOffer } from "../api/types";
import { useAction } from "../state/action";
import { projects, ruleOffers } from "../state/collections";
import { Button } from "../ui/Button";
import { Row } from "../ui/Page";
import { useSteady } from "../ui/steady";
import { toastError } from "../ui/Toasts";

/** Rules for what has often been allowed and never denied. `place` changes whenever they move. */
export function RuleOffers({ limit, place }: { limit?: number; place: unknown }) {
  const offers = ruleOffers.data.value?.slice(0, limit) ?? [];
  if (offers.length === 0) return null;
  return (
    <section aria-label="Suggested rules">
      <h2>Suggested rules</h2>
      <ul class="rows">
        {offers.map((offer, index) => (
          <Offer key={offer.id} offer={offer} place={`${place} ${index}`} />
        ))}
      </ul>
    </section>
  );
}

function Offer({ offer, place }: { offer: RuleOffer; place: string }) {
  const deciding = useAction(toastError);
  const steady = useSteady(place);
  const project = projects.data.value?.find(({ id }) => id === offer.project_id);

  function decide(method: "POST" | "DELETE") {
    if (!steady) return;
    const path = { id: offer.id };
    deciding.run(() => request(method, "/rule-offers/{id}", { path }).finally(ruleOffers.refresh));
  }

  return (
    <Row
      icon={Lightbulb}
      title={<code class="rule-text">{offer.rule}</code>}
      detail={`Allowed ${offer.times_allowed} times in ${project?.name ?? "its project"}, and never denied${offer.confined_only ? " · Only in a sandbox or a pool" : ""}`}
      actions={
        <>
          <Button aria-disabled={!steady || deciding.busy} onClick={() => decide("POST")}>
            Make it a rule
          </Button>
          <Button
            variant="quiet"
            aria-disabled={!steady || deciding.busy}
            onClick={() => decide("DELETE")}
          >
            Dismiss
          </Button>
        </>
      }
    />
  );
}
