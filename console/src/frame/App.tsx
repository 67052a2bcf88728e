import "./frame.css";
import { FlaskConical, Menu, WifiOff } from "lucide-preact";
import { Link, Route, Router, Switch } from "wouter-preact";
import { Attention } from "../attention/Attention";
import { unreadSessions } from "../attention/unread";
import { shownNotices, waitingCount } from "../attention/waiting";
import { bootstrap, canOperate } from "../bootstrap";
import { CallbackPage } from "../connections/CallbackPage";
import { ConversationPage } from "../history/ConversationPage";
import { LauncherHost } from "../launcher/Launcher";
import { LibraryHost } from "../library/LibraryHost";
import { PaletteHost } from "../palette/Palette";
import { FindHost } from "../search/Find";
import { RestoreNotice } from "../session/RestoreNotice";
import { SessionPage } from "../session/SessionPage";
import { offline } from "../state/events";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Toasts } from "../ui/Toasts";
import { plural } from "../ui/words";
import { RunPage } from "../workflows/RunPage";
import { isBarReplaced, isDrawerOpen } from "./drawer";
import { NotFound } from "./NotFound";
import { pages } from "./pages";
import { Brand, Sidebar } from "./Sidebar";

const ROW_ID = /^[1-9][0-9]{0,14}$/;

export function App() {
  return (
    <Router base={bootstrap.base}>
      {bootstrap.banner && (
        <p class="banner" role="note">
          <FlaskConical />
          {bootstrap.banner}
        </p>
      )}
      <button type="button" class="button skip" onClick={skipSidebar}>
        Skip to the page
      </button>
      <PhoneBar />
      {canOperate && <RestoreNotice />}
      <div class="frame">
        <Sidebar />
        <main tabIndex={-1}>
          <Switch>
            <Route path="/sessions/:id">
              {({ id }) =>
                ROW_ID.test(id) ? (
                  <SessionPage key={id} id={Number(id)} />
                ) : (
                  <NotFound>There is no such session.</NotFound>
                )
              }
            </Route>
            <Route path="/history/:id">{({ id }) => <ConversationPage key={id} id={id} />}</Route>
            <Route path="/workflows/:id">
              {({ id }) =>
                ROW_ID.test(id) ? (
                  <RunPage key={id} id={Number(id)} />
                ) : (
                  <NotFound>There is no such run.</NotFound>
                )
              }
            </Route>
            <Route path="/connections/callback/*">
              <CallbackPage />
            </Route>
            {pages.map(
              ({ path, component: Content }) =>
                Content && (
                  <Route key={path} path={path}>
                    <Content />
                  </Route>
                ),
            )}
            <Route>
              <NotFound>{`There is no such page${canOperate ? "" : " for your role"}.`}</NotFound>
            </Route>
          </Switch>
        </main>
      </div>
      <LauncherHost />
      <PaletteHost />
      <Attention />
      {canOperate && <FindHost />}
      {canOperate && <LibraryHost />}
      <Toasts />
    </Router>
  );
}

function skipSidebar(): void {
  document.querySelector("main")?.focus();
}

/** On a narrow screen the sidebar is a drawer behind this bar. */
function PhoneBar() {
  const open = isDrawerOpen.value;
  const setOpen = (isOpen: boolean) => {
    isDrawerOpen.value = isOpen;
  };
  const waiting = waitingCount.value;
  const finished = unreadSessions.value.length;
  const notices = shownNotices.value.length;
  return (
    <header class="phone-bar" data-replaced={isBarReplaced.value || undefined}>
      <IconButton icon={Menu} label="Menu" onClick={() => setOpen(true)} />
      <Brand />
      {offline.value && <WifiOff role="img" aria-label="Offline" />}
      {waiting > 0 && (
        <Link href="/inbox" class="badge warning">
          {waiting} waiting
        </Link>
      )}
      {waiting === 0 && finished + notices > 0 && (
        <Link href="/inbox" class="badge info">
          {finished ? `${finished} finished` : plural(notices, "notice")}
        </Link>
      )}
      {open && (
        <Dialog title="Menu" variant="drawer" onClose={() => setOpen(false)}>
          <Sidebar onLeave={() => setOpen(false)} />
        </Dialog>
      )}
    </header>
  );
}
