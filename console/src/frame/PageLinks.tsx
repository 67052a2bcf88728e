import { ArrowUpRight, Ellipsis } from "lucide-preact";
import { useId, useRef } from "preact/hooks";
import { Link, useLocation } from "wouter-preact";
import { unreadSessions } from "../attention/unread";
import { cardsToAnswer, shownNotices } from "../attention/waiting";
import { serverPath } from "../bootstrap";
import { DAILY_PATHS, isLinked, MORE_PATHS, type PageEntry, pages } from "./pages";

export function PageLinks() {
  return (
    <nav class="sidebar-links" aria-label="Pages">
      {linkedPages(DAILY_PATHS).map((page) => (
        <PageLink key={page.path} page={page} />
      ))}
      <MoreMenu />
    </nav>
  );
}

function linkedPages(paths: string[]): PageEntry[] {
  return paths.flatMap((path) => pages.filter((page) => page.path === path && isLinked(page)));
}

/** The browser closes it on Esc or a click outside. */
function MoreMenu() {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const [location] = useLocation();
  const holdsCurrentPage = Object.values(MORE_PATHS).flat().includes(location);

  function closeIfNavigating(event: Event) {
    if ((event.target as Element).closest("a")) menu.current?.hidePopover();
  }

  return (
    <>
      <button type="button" popovertarget={id} aria-current={holdsCurrentPage || undefined}>
        <Ellipsis /> More
      </button>
      <div id={id} ref={menu} class="more-menu" popover="auto" onClickCapture={closeIfNavigating}>
        {Object.entries(MORE_PATHS).map(([heading, paths]) => (
          <section key={heading}>
            <h2>{heading}</h2>
            {linkedPages(paths).map((page) => (
              <PageLink key={page.path} page={page} />
            ))}
          </section>
        ))}
      </div>
    </>
  );
}

function PageLink({ page }: { page: PageEntry }) {
  const [location] = useLocation();
  if (!page.component) {
    return (
      <a href={serverPath(page.path)}>
        <page.icon /> {page.label} <ArrowUpRight class="leaves" />
      </a>
    );
  }
  return (
    <Link href={page.path} aria-current={page.path === location ? "page" : undefined}>
      <page.icon /> {page.label}
      {page.path === "/inbox" && <InboxBadges />}
    </Link>
  );
}

function InboxBadges() {
  const toAnswer = cardsToAnswer.value.length;
  const toRead = unreadSessions.value.length + shownNotices.value.length;
  return (
    <>
      {toAnswer > 0 && <span class="badge warning">{toAnswer}</span>}
      {toRead > 0 && (
        <span class="badge news" title="Finished turns and notices to read">
          {toRead}
        </span>
      )}
    </>
  );
}
