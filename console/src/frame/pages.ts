import {
  BookOpen,
  CircleUserRound,
  Folder,
  KeyRound,
  LayoutGrid,
  type LucideIcon,
  Settings,
} from "lucide-preact";
import type { ComponentType } from "preact";
import { AccountsPage } from "../accounts/AccountsPage";
import { canOperate, isAdmin } from "../bootstrap";
import { HomePage } from "../home/HomePage";
import { ProjectsPage } from "../projects/ProjectsPage";
import { TokensPage } from "../tokens/TokensPage";

export interface PageEntry {
  path: string;
  label: string;
  icon: LucideIcon;
  /** Absent for a page that Django renders, outside the console. */
  component?: ComponentType;
  hidden?: boolean;
}

const ALL_PAGES: PageEntry[] = [
  { path: "/", label: "Overview", icon: LayoutGrid, component: HomePage },
  { path: "/projects", label: "Projects", icon: Folder, component: ProjectsPage },
  {
    path: "/accounts",
    label: "Accounts",
    icon: CircleUserRound,
    component: AccountsPage,
    hidden: !canOperate,
  },
  { path: "/tokens", label: "API tokens", icon: KeyRound, component: TokensPage },
  { path: "/api/docs", label: "API reference", icon: BookOpen },
  { path: "/admin/", label: "Admin", icon: Settings, hidden: !isAdmin },
];

/** The pages that this user may open. Both the routes and the sidebar's links come from here. */
export const pages = ALL_PAGES.filter((page) => !page.hidden);
