import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Ellipsis, GitBranch, Lock, MessageSquare } from "lucide-react";
import { Fragment, useState } from "react";
import type { backlog, delivery } from "@/api";
import { ticketQuery } from "@/api/backlog";
import { attemptsQuery, diffQuery } from "@/api/delivery";
import { Counts } from "@/diff/DiffLine";
import { showTicketThread, useFocus, usePanelOpen, useShownThread, useTicketThread } from "@/panel/state";
import { boardOf, useProject } from "@/project/current";
import { CommandItems } from "@/shell/CommandItems";
import { useCommands } from "@/shell/commands";
import { back, go, openTicket, replace } from "@/shell/navigation";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { Editable } from "@/ui/Editable";
import { ago } from "@/ui/format";
import { lazy } from "@/ui/lazy";
import { Menu, Select } from "@/ui/Menu";
import { Page } from "@/ui/Page";
import { Loaded, Notice } from "@/ui/States";
import { type Tab, Tabs } from "@/ui/Tabs";
import { ticketCommands } from "./commands";
import { Details } from "./Details";
import { editTickets, saveTickets } from "./edits";
import { History } from "./History";
import { PullRequest } from "./PullRequest";
import { TicketState } from "./TicketState";
import { DevServer, TryOutButtons } from "./TryOut";
import { useDelivery } from "./useDelivery";
import { statusOf } from "./vocabulary";

const Changes = lazy(() => import("./Changes"));
const Graph = lazy(() => import("./Graph"));

export default function TicketPage({ ticketKey, tab }: { ticketKey: string; tab?: string }) {
  const detail = useQuery(ticketQuery(ticketKey));
  const attempts = useQuery(attemptsQuery(ticketKey));
  return (
    <Loaded query={detail}>
      {(detail) => (
        <Loaded query={attempts}>{(attempts) => <Ticket key={ticketKey} {...{ detail, attempts, tab }} />}</Loaded>
      )}
    </Loaded>
  );
}

function Ticket({ detail, attempts, tab }: { detail: backlog.Detail; attempts: delivery.Attempt[]; tab?: string }) {
  const { ticket } = detail;
  const { key, title, projectId, boardId } = ticket;
  const project = useProject();
  // A choice among attempts lapses when another begins.
  const [picked, setPicked] = useState({ id: "", among: 0 });
  const attempt =
    attempts.find(({ id }) => String(id) === picked.id && picked.among === attempts.length) ?? attempts[0];
  const diff = useQuery(diffQuery(attempt));
  const { buttons, failure } = useDelivery(ticket, attempt, diff.data);
  useFocus([{ kind: "ticket", key, title }]);
  useTicketThread(attempt?.threadId);
  const panelOpen = usePanelOpen();
  const threadHidden = useShownThread(projectId) !== attempt?.threadId || !panelOpen;

  const toBoard = () => go({ page: "board", boardId });
  const commands = ticketCommands(project, [key], [ticket], toBoard);
  const tabs: Tab<string>[] = [
    { id: "details", title: "Details", content: <Details detail={detail} commands={commands} /> },
    ...(attempt && attempt.place !== "files"
      ? [{ id: "changes", title: "Changes", count: diff.data?.fileCount, content: <Changes diff={diff} /> }]
      : []),
    ...(detail.children.length > 0 ? [{ id: "graph", title: "Graph", content: <Graph epic={ticket} /> }] : []),
    { id: "history", title: "History", content: <History ticket={ticket} /> },
  ];
  // Work that waits for review opens on its changes. The tab then stays, whatever happens to the ticket.
  const [firstTab] = useState(ticket.status === "in_review" ? "changes" : "details");
  const showTab = (tab: string) => replace({ page: "ticket", ticketKey: key, tab });
  useCommands(key, [
    ...(ticket.trashed ? [] : Object.values(commands)),
    ...tabs.map(({ id, title }, index) => ({
      title: `Show ${title}`,
      shortcut: String(index + 1),
      run: () => showTab(id),
    })),
    { title: "Back", shortcut: "escape", unlisted: true, run: back },
  ]);

  const status = statusOf(ticket.status);
  return (
    <Page
      title={
        <nav aria-label="Path" className="-ml-1.5 flex min-w-0 items-center">
          {[
            { name: boardOf(project, boardId).name, open: toBoard },
            ...detail.parent.map(({ key }) => ({ name: key, open: () => openTicket(key) })),
          ].map(({ name, open }) => (
            <Fragment key={name}>
              <Button variant="ghost" className="min-w-0 shrink! font-normal text-base!" onClick={open}>
                <span className="truncate">{name}</span>
              </Button>
              <ChevronRight className="size-3 text-muted" />
            </Fragment>
          ))}
          <h1 className="shrink-0 pl-1.5 font-semibold">{key}</h1>
        </nav>
      }
      actions={
        <>
          {!ticket.trashed && (
            <Menu align="end" trigger={<IconButton icon={Ellipsis} label="More for this ticket" />}>
              <CommandItems commands={Object.values(commands)} />
            </Menu>
          )}
          {attempt && threadHidden && (
            <Button icon={MessageSquare} onClick={() => showTicketThread(attempt.threadId)}>
              Thread
            </Button>
          )}
          {buttons}
        </>
      }
    >
      <div className="shrink-0 px-3.5 pt-4 pb-2">
        <Editable
          aria-label="Title"
          disabled={ticket.trashed}
          className="max-h-28 font-semibold text-xl"
          value={title}
          save={(title) => saveTickets(projectId, [key], { title })}
        />
        <div className="mt-1 flex min-h-6.5 flex-wrap items-center gap-x-2 gap-y-1 px-1.5">
          <Badge tone={status.tone} className="h-5.5! px-2!">
            {status.title}
          </Badge>
          {ticket.locked && (
            <Badge title="Agents cannot change this ticket" className="h-5.5! px-2!">
              <Lock className="size-3" /> Locked
            </Badge>
          )}
          <TicketState ticket={ticket} />
          {attempts.length > 1 && (
            <Select
              variant="ghost"
              label="Attempt"
              value={String(attempt?.id)}
              choices={attempts.map(({ id, number, createdAt }) => ({
                value: String(id),
                title: `Attempt ${number}`,
                hint: ago(createdAt),
              }))}
              onChange={(id) => setPicked({ id, among: attempts.length })}
            />
          )}
          {attempt && attempt.place !== "files" && (
            <span title={attempt.dir} className="flex min-w-0 items-center gap-1 font-mono text-muted text-sm">
              <GitBranch className="size-3" />
              <span className="truncate">{attempt.place === "checkout" ? "your checkout" : attempt.branch}</span>
            </span>
          )}
          {diff.data && diff.data.fileCount > 0 && <Counts {...diff.data} />}
          {diff.data?.landed && (
            <Badge tone="good">{attempt?.place === "worktree" ? `Merged into ${attempt.target}` : "Accepted"}</Badge>
          )}
          {attempt?.place === "worktree" && <TryOutButtons attempt={attempt} />}
        </div>
      </div>
      {attempt?.place === "worktree" && (
        <>
          <PullRequest attempt={attempt} />
          <DevServer attempt={attempt} />
        </>
      )}
      {ticket.trashed && (
        <Notice
          className="mx-5 mb-2"
          actions={<Button onClick={() => editTickets(projectId, [key], { trashed: false })}>Restore</Button>}
        >
          This ticket is in the trash.
        </Notice>
      )}
      {failure}
      <Tabs value={tabs.find(({ id }) => id === (tab ?? firstTab))?.id ?? "details"} tabs={tabs} onChange={showTab} />
    </Page>
  );
}
