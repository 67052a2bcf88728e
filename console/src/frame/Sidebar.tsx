import "./sidebar.css";
import {
  ArrowUpRight,
  BookOpen,
  CircleUserRound,
  Folder,
  KeyRound,
  LogOut,
  type LucideIcon,
  Plus,
  Settings,
  WifiOff,
} from "lucide-preact";
import { Link, useRoute } from "wouter-preact";
import { bootstrap, canOperate, isAdmin, serverPath } from "../bootstrap";
import { openLauncher } from "../launcher/Launcher";
import { offline } from "../state/events";
import { ThemeSwitch } from "../theme/ThemeSwitch";
import { Button, IconButton } from "../ui/Button";
import { SessionList } from "./SessionList";

export function Brand() {
  return (
    <Link href="/" class="brand" title={`Claude Commander ${bootstrap.version}`}>
      <img src={document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href} alt="" />
      Commander
    </Link>
  );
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
      <SessionList />
      {offline.value && (
        <p class="offline" role="status">
          <WifiOff /> Offline. Reconnecting…
        </p>
      )}
      <nav class="sidebar-links" aria-label="Pages">
        <PageLink href="/projects" icon={Folder} label="Projects" />
        {canOperate && <PageLink href="/accounts" icon={CircleUserRound} label="Accounts" />}
        <PageLink href="/tokens" icon={KeyRound} label="API tokens" />
        <ServerLink href="/api/docs" icon={BookOpen} label="API reference" />
        {isAdmin && <ServerLink href="/admin/" icon={Settings} label="Admin" />}
      </nav>
      <form class="sidebar-user" method="post" action={serverPath("/logout")}>
        <input type="hidden" name="csrfmiddlewaretoken" value={bootstrap.csrf_token} />
        <span class="truncate">{bootstrap.me.username}</span>
        <span class="badge">{bootstrap.me.role}</span>
        <ThemeSwitch />
        <IconButton type="submit" icon={LogOut} label="Log out" />
      </form>
    </aside>
  );
}

interface LinkProps {
  href: string;
  icon: LucideIcon;
  label: string;
}

function PageLink({ href, icon: Icon, label }: LinkProps) {
  const [current] = useRoute(href);
  return (
    <Link href={href} aria-current={current ? "page" : undefined}>
      <Icon /> {label}
    </Link>
  );
}

/** A page that Django renders, outside the console. */
function ServerLink({ href, icon: Icon, label }: LinkProps) {
  return (
    <a href={serverPath(href)}>
      <Icon /> {label} <ArrowUpRight class="leaves" />
    </a>
  );
}
