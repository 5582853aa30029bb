import {
  ArrowDownUp,
  BookOpen,
  Bot,
  FolderCog,
  type LucideIcon,
  Palette,
  ScrollText,
  ShieldCheck,
  Sparkles,
} from "lucide-react";
import type { ComponentType } from "react";
import { lazy } from "@/ui/lazy";

export type Pane = {
  /** What `openSettings` and a button's `pane` name it by. */
  id: string;
  title: string;
  icon: LucideIcon;
  group: "This project" | "Downbeat";
  /** `engine` is the one that a button pointed at. */
  Content: ComponentType<{ engine?: string }>;
};

export const panes: [Pane, ...Pane[]] = [
  {
    id: "project",
    title: "Project",
    icon: FolderCog,
    group: "This project",
    Content: lazy(() => import("./ProjectPane")),
  },
  {
    id: "rules",
    title: "Rules",
    icon: ScrollText,
    group: "This project",
    Content: lazy(() => import("@/library/RulesPane")),
  },
  {
    id: "playbooks",
    title: "Playbooks",
    icon: BookOpen,
    group: "This project",
    Content: lazy(() => import("@/library/PlaybooksPane")),
  },
  {
    id: "exchange",
    title: "Import and export",
    icon: ArrowDownUp,
    group: "This project",
    Content: lazy(() => import("@/exchange/ExchangePane")),
  },
  {
    id: "grants",
    title: "Permissions",
    icon: ShieldCheck,
    group: "This project",
    Content: lazy(() => import("./GrantsPane")),
  },
  { id: "agents", title: "Agents", icon: Bot, group: "Downbeat", Content: lazy(() => import("@/agents/AgentsPane")) },
  {
    id: "models",
    title: "Models",
    icon: Sparkles,
    group: "Downbeat",
    Content: lazy(() => import("@/models/ModelsPane")),
  },
  {
    id: "appearance",
    title: "Appearance",
    icon: Palette,
    group: "Downbeat",
    Content: lazy(() => import("./AppearancePane")),
  },
];
