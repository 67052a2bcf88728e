import "./sidebar.css";
import { ArrowUpRight, LogOut, Plus, Search, WifiOff } from "lucide-preact";
import { Link, useRoute } from "wouter-preact";
import { MineFilter } from "../attention/MineFilter";
import { shownCards } from "../attention/waiting";
import { bootstrap, canOperate, serverPath } from "../bootstrap";
import { openLauncher } from "../launcher/Launcher";
import { MOD, overlay } from "../palette/shortcuts";
import { offline } from "../state/events";
import { ThemeSwitch } from "../theme/ThemeSwitch";
import { Button, IconButton } from "../ui/Button";
import { ScanProgress } from "../usage/ScanProgress";
import { type PageEntry, pages } from "./pages";
import { SessionList } from "./SessionList";

export function Brand() {
  return (
    <Link href="/" class="brand" title={`Claude Commander ${bootstrap.version}`}>
      <img src={document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href} alt="" />
      Commander
    </Link>
  );
}

function openPalette(): void {
  overlay.value = "palette";
}

export function Sidebar({ onLeave }: { onLeave?(): void }) {
  function leaveIfNavigating(event: Event) {
    if ((event.target as Element).closest("a, [aria-haspopup]")) onLeave?.();
  }

  return (
    <aside class="sidebar" onClickCapture={leaveIfNavigating}>
      <div class="sidebar-top">
        <Brand />
        {canOperate && (
          <Button icon={Plus} aria-haspopup="dialog" onClick={() => openLauncher()}>
            New session
          </Button>
        )}
      </div>
      <div class="sidebar-tools">
        <button type="button" class="jump" aria-haspopup="dialog" onClick={openPalette}>
          <Search /> Jump to… <kbd class="wide-only">{MOD} K</kbd>
        </button>
        <MineFilter />
      </div>
      <SessionList />
      {canOperate && <ScanProgress />}
      {offline.value && (
        <p class="offline" role="status">
          <WifiOff /> Offline. Reconnecting…
        </p>
      )}
      <nav class="sidebar-links" aria-label="Pages">
        {pages.map((page) => (
          <PageLink key={page.path} page={page} />
        ))}
      </nav>
      <form class="sidebar-user" method="post" action={serverPath("/logout")}>
        <input type="hidden" name="csrfmiddlewaretoken" value={bootstrap.csrf_token} />
        <span class="truncate" title={`Logged in as ${bootstrap.me.username}`}>
          {bootstrap.me.username}
        </span>
        {bootstrap.me.role !== bootstrap.me.username && (
          <span class="badge">{bootstrap.me.role}</span>
        )}
        <ThemeSwitch />
        <IconButton type="submit" icon={LogOut} label="Log out" />
      </form>
    </aside>
  );
}

function PageLink({ page: { path, label, icon: Icon, component } }: { page: PageEntry }) {
  const [current] = useRoute(path);
  if (!component) {
    return (
      <a href={serverPath(path)}>
        <Icon /> {label} <ArrowUpRight class="leaves" />
      </a>
    );
  }
  return (
    <Link href={path} aria-current={current ? "page" : undefined}>
      <Icon /> {label}
      {path === "/inbox" && shownCards.value.length > 0 && (
        <span class="badge warning">{shownCards.value.length}</span>
      )}
    </Link>
  );
}
