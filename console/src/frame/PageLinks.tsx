import { ArrowUpRight, ChevronDown, Ellipsis } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { unreadSessions } from "../attention/unread";
import { shownCards } from "../attention/waiting";
import { serverPath } from "../bootstrap";
import { DAILY_PATHS, isLinked, type PageEntry, pages } from "./pages";

const daily = pages.filter((page) => DAILY_PATHS.includes(page.path));
const occasional = pages.filter((page) => !daily.includes(page));

export function PageLinks() {
  const [location] = useLocation();
  const [choice, setChoice] = useState<boolean>();
  const isOpen = choice ?? occasional.some((page) => page.path === location);
  const link = (page: PageEntry) => (
    <PageLink key={page.path} page={page} isCurrent={page.path === location} />
  );

  return (
    <nav class="sidebar-links" aria-label="Pages">
      {daily.map(link)}
      <button type="button" aria-expanded={isOpen} onClick={() => setChoice(!isOpen)}>
        {isOpen ? <ChevronDown /> : <Ellipsis />} More
      </button>
      {isOpen && <hr />}
      {isOpen && occasional.filter(isLinked).map(link)}
    </nav>
  );
}

function PageLink({ page, isCurrent }: { page: PageEntry; isCurrent: boolean }) {
  if (!page.component) {
    return (
      <a href={serverPath(page.path)}>
        <page.icon /> {page.label} <ArrowUpRight class="leaves" />
      </a>
    );
  }
  return (
    <Link href={page.path} aria-current={isCurrent ? "page" : undefined}>
      <page.icon /> {page.label}
      {page.path === "/inbox" && shownCards.value.length > 0 && (
        <span class="badge warning">{shownCards.value.length}</span>
      )}
      {page.path === "/inbox" && unreadSessions.value.length > 0 && (
        <span class="badge news" title="Finished, and unread">
          {unreadSessions.value.length}
        </span>
      )}
    </Link>
  );
}
