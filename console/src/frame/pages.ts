import {
  Archive,
  BookMarked,
  BookOpen,
  CalendarClock,
  ChartColumn,
  CircleHelp,
  CircleUserRound,
  Columns2,
  FileStack,
  Folder,
  GitMerge,
  History,
  Images,
  Inbox,
  KeyRound,
  LayoutGrid,
  ListChecks,
  LockKeyhole,
  type LucideIcon,
  Plug,
  Search,
  Server,
  Settings,
  ShieldCheck,
  UserRoundPen,
  Webhook,
  Workflow,
} from "lucide-preact";
import type { ComponentType } from "preact";
import { AccountsPage } from "../accounts/AccountsPage";
import { ArtifactsPage } from "../artifacts/ArtifactsPage";
import { canOperate, isAdmin } from "../bootstrap";
import { ConnectionsPage } from "../connections/ConnectionsPage";
import { HelpPage } from "../help/HelpPage";
import { HistoryPage } from "../history/HistoryPage";
import { HostsPage } from "../hosts/HostsPage";
import { InboxPage } from "../inbox/InboxPage";
import { LibraryPage } from "../library/LibraryPage";
import { ProfilePage } from "../profile/ProfilePage";
import { ProjectsPage } from "../projects/ProjectsPage";
import { RulesPage } from "../rules/RulesPage";
import { ScreenshotsPage } from "../screenshots/ScreenshotsPage";
import { SearchPage } from "../search/SearchPage";
import { ArchivedPage } from "../session/ArchivedPage";
import { SplitPage } from "../split/SplitPage";
import { SchedulesPage } from "../starters/SchedulesPage";
import { TriggersPage } from "../starters/TriggersPage";
import { connectables, hosts } from "../state/collections";
import { TasksPage } from "../tasks/TasksPage";
import { TokensPage } from "../tokens/TokensPage";
import { UsagePage } from "../usage/UsagePage";
import { VaultPage } from "../vault/VaultPage";
import { WallPage } from "../wall/WallPage";
import { WorkPage } from "../work/WorkPage";
import { WorkflowsPage } from "../workflows/WorkflowsPage";

export interface PageEntry {
  path: string;
  label: string;
  icon: LucideIcon;
  /** Absent for a page that Django renders, outside the console. */
  component?: ComponentType;
  hidden?: boolean;
  /** Whether the page has nothing to show, and so gets no link. */
  isUnused?(): boolean;
}

const ALL_PAGES: PageEntry[] = [
  { path: "/", label: "Overview", icon: LayoutGrid, component: WallPage },
  { path: "/inbox", label: "Inbox", icon: Inbox, component: InboxPage },
  { path: "/work", label: "Work", icon: GitMerge, component: WorkPage, hidden: !canOperate },
  { path: "/split", label: "Side by side", icon: Columns2, component: SplitPage },
  { path: "/tasks", label: "Tasks", icon: ListChecks, component: TasksPage },
  { path: "/workflows", label: "Workflows", icon: Workflow, component: WorkflowsPage },
  {
    path: "/schedules",
    label: "Schedules",
    icon: CalendarClock,
    component: SchedulesPage,
    hidden: !canOperate,
  },
  {
    path: "/triggers",
    label: "Triggers",
    icon: Webhook,
    component: TriggersPage,
    hidden: !canOperate,
  },
  {
    path: "/history",
    label: "History",
    icon: History,
    component: HistoryPage,
    hidden: !canOperate,
  },
  {
    path: "/artifacts",
    label: "Artifacts",
    icon: FileStack,
    component: ArtifactsPage,
    hidden: !canOperate,
  },
  {
    path: "/screenshots",
    label: "Screenshots",
    icon: Images,
    component: ScreenshotsPage,
    hidden: !canOperate,
  },
  {
    path: "/prompts",
    label: "Prompts",
    icon: BookMarked,
    component: LibraryPage,
    hidden: !canOperate,
  },
  { path: "/archived", label: "Archived", icon: Archive, component: ArchivedPage },
  { path: "/search", label: "Search", icon: Search, component: SearchPage, hidden: !canOperate },
  { path: "/usage", label: "Usage", icon: ChartColumn, component: UsagePage, hidden: !canOperate },
  { path: "/projects", label: "Projects", icon: Folder, component: ProjectsPage },
  { path: "/rules", label: "Rules", icon: ShieldCheck, component: RulesPage },
  {
    path: "/accounts",
    label: "Accounts",
    icon: CircleUserRound,
    component: AccountsPage,
    hidden: !canOperate,
  },
  {
    path: "/hosts",
    label: "Hosts",
    icon: Server,
    component: HostsPage,
    hidden: !canOperate,
    isUnused: () => !hosts.data.value?.length,
  },
  { path: "/vault", label: "Vault", icon: LockKeyhole, component: VaultPage, hidden: !canOperate },
  {
    path: "/connections",
    label: "Connections",
    icon: Plug,
    component: ConnectionsPage,
    hidden: !canOperate,
    isUnused: () => !connectables.data.value?.length,
  },
  { path: "/profile", label: "Profile", icon: UserRoundPen, component: ProfilePage },
  { path: "/tokens", label: "API tokens", icon: KeyRound, component: TokensPage },
  { path: "/help", label: "Help", icon: CircleHelp, component: HelpPage },
  { path: "/api/docs", label: "API reference", icon: BookOpen },
  { path: "/admin/", label: "Admin", icon: Settings, hidden: !isAdmin },
];

/** The sidebar always shows these. */
export const DAILY_PATHS = ["/", "/inbox", "/work", "/tasks", "/history", "/search", "/usage"];

/** The other pages, under the headings of the More menu. */
export const MORE_PATHS = {
  Sessions: ["/split", "/archived", "/artifacts", "/screenshots", "/prompts"],
  Automation: ["/workflows", "/schedules", "/triggers", "/rules"],
  Setup: ["/projects", "/accounts", "/vault", "/connections", "/hosts", "/admin/"],
  You: ["/profile", "/tokens", "/help", "/api/docs"],
};

/** The pages that this user may open. Both the routes and the sidebar's links come from here. */
export const pages = ALL_PAGES.filter((page) => !page.hidden);

export function isLinked(page: PageEntry): boolean {
  return !page.isUnused?.();
}
