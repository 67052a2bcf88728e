import { Link } from "wouter-preact";
import { Page } from "../ui/Page";

interface NotFoundProps {
  /** A sentence on what is missing, and why it may be. */
  children: string;
  back?: { path: string; name: string };
}

const OVERVIEW = { path: "/", name: "the overview" };

/** The page for an address that leads nowhere, with a way back. */
export function NotFound({ children, back = OVERVIEW }: NotFoundProps) {
  const lead = (
    <>
      {children} <Link href={back.path}>Go to {back.name}</Link>.
    </>
  );
  return <Page title="Not found" lead={lead} />;
}
