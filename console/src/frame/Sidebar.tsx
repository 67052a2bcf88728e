import { renewLogin } from "../api/client";
import { MOD } from "../ui/keys";
import "./sidebar.css";
import { LogOut, Plus, Search, WifiOff } from "lucide-preact";
import { Link } from "wouter-preact";
import { MineFilter } from "../attention/MineFilter";
import { bootstrap, canOperate, serverPath } from "../bootstrap";
import { openLauncher } from "../launcher/Launcher";
import { overlay } from "../palette/shortcuts";
import { offline } from "../state/events";
import { ThemeSwitch } from "../theme/ThemeSwitch";
import { Button, IconButton } from "../ui/Button";
import { ScanProgress } from "../usage/ScanProgress";
import { PageLinks } from "./PageLinks";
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
      <PageLinks />
      <form class="sidebar-user" method="post" action={serverPath("/logout")} onSubmit={logOut}>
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

/** The page's own CSRF token is out of date after a login in another tab. */
async function logOut(event: Event): Promise<void> {
  event.preventDefault();
  const form = event.currentTarget as HTMLFormElement;
  const login = await renewLogin().catch(() => undefined);
  if (login) form.csrfmiddlewaretoken.value = login.csrf_token;
  form.submit();
}
