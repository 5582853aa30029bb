import { Archive, MessageSquare } from "lucide-react";
import type { conductor } from "@/api";
import type { Option } from "@/ui/Chooser";
import { ago } from "@/ui/format";
import { Spinner } from "@/ui/Spinner";
import { describeState } from "./threadState";

export function threadOption(thread: conductor.Thread, choose: () => unknown): Option {
  const Icon = thread.archived ? Archive : MessageSquare;
  return {
    id: `thread ${thread.id}`,
    title: thread.title,
    lead: <span className="text-muted">{thread.running ? <Spinner /> : <Icon />}</span>,
    detail: [...thread.origins, describeState(thread, "Running")?.text ?? ago(thread.updatedAt)].join(" · "),
    choose,
  };
}
