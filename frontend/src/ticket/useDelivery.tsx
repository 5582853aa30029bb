import { useMutation, useQuery } from "@tanstack/react-query";
import {
  Check,
  ChevronDown,
  GitMerge,
  GitPullRequest,
  ListChecks,
  Play,
  RotateCcw,
  SlidersHorizontal,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { api, type backlog, type delivery, hasCode } from "@/api";
import { landingQuery } from "@/api/delivery";
import { remember, usePreference } from "@/api/preferences";
import { showTicketThread } from "@/panel/state";
import { CommandItems } from "@/shell/CommandItems";
import { type Command, useCommands } from "@/shell/commands";
import { Button, IconButton } from "@/ui/Button";
import { showDialog } from "@/ui/dialogs";
import { sentence } from "@/ui/format";
import { Menu, MenuItem, MenuSeparator } from "@/ui/Menu";
import { Notice } from "@/ui/States";
import { toast } from "@/ui/toasts";
import { StartDialog } from "./StartDialog";
import { start } from "./start";
import { useCardThread } from "./TicketState";
import { isClosed } from "./vocabulary";

type Method = NonNullable<delivery.MergeRequest["method"]>;

const methods: { value: Method; title: string; hint: string }[] = [
  { value: "squash", title: "Squash", hint: "One commit for the whole ticket" },
  { value: "merge", title: "Merge commit", hint: "Keeps each commit, and joins them with another" },
  { value: "rebase", title: "Rebase", hint: "Keeps each commit, in a straight line" },
];

/** A ticket's Start and Merge: the buttons for its header, and what went wrong, which stays on its page. */
export function useDelivery(ticket: backlog.Summary, attempt?: delivery.Attempt, diff?: delivery.Diff) {
  const running = useCardThread(ticket)?.running;
  const method = (usePreference(`mergeMethod:${ticket.boardId}`) || "squash") as Method;
  const action = useMutation({ mutationFn: (work: () => Promise<unknown>) => work() });
  const doing = (work: () => Promise<unknown>) => () => action.isPending || action.mutate(work);

  // What lands is the state of the work that the page shows, or nothing.
  const request = {
    projectId: ticket.projectId,
    key: ticket.key,
    attempt: attempt?.number,
    method,
    reviewed: diff?.range.to,
  };
  const merge = doing(async () => {
    const { branch, commit } = await api.Merge(request);
    toast(commit ? `Merged ${ticket.key} into ${branch}` : `Accepted ${ticket.key}`);
  });
  const publish = doing(async () => toast(`Pushed ${ticket.key} to request ${(await api.Publish(request)).number}`));
  const landing = useQuery(landingQuery(ticket.boardId)).data;
  const resolve = doing(async () => showTicketThread((await api.Resolve(request)).threadId));

  const onBranch = attempt?.place === "worktree";
  const byRequest = onBranch && landing !== "local";
  const finishable = !!landing && !!diff && !diff.landed && (onBranch ? diff.fileCount > 0 : !isClosed(ticket));
  const withOptions = () => showDialog((close) => <StartDialog ticket={ticket} startOver={!!attempt} close={close} />);
  const [begin, ...otherStarts]: [Command, ...Command[]] = attempt
    ? [
        { title: "Resume", icon: Play, shortcut: "mod+shift+s", run: doing(() => start(ticket)) },
        { title: "Start over…", icon: RotateCcw, run: withOptions },
      ]
    : [
        { title: "Start", icon: Play, shortcut: "mod+shift+s", run: doing(() => start(ticket)) },
        { title: "Plan first", icon: ListChecks, run: doing(() => start(ticket, { planFirst: true })) },
        { title: "Start with options…", icon: SlidersHorizontal, run: withOptions },
      ];
  const finish: Command = byRequest
    ? { title: "Push for review", icon: GitPullRequest, run: publish }
    : { title: onBranch ? "Merge" : "Accept", icon: onBranch ? GitMerge : Check, run: merge };
  const idle = !running && !ticket.trashed;
  useCommands("Delivery", idle ? [finishable && finish, begin, ...otherStarts] : []);

  const main = finishable ? finish : begin;
  const buttons = idle && (
    <Split command={main} primary={finishable || (!attempt && !isClosed(ticket))} busy={action.isPending}>
      {finishable && onBranch && !byRequest && (
        <>
          {methods.map(({ value, title, hint }) => (
            <MenuItem
              key={value}
              hint={hint}
              checked={value === method}
              onSelect={() => remember(`mergeMethod:${ticket.boardId}`, value)}
            >
              {title}
            </MenuItem>
          ))}
          <MenuSeparator />
        </>
      )}
      <CommandItems commands={[finishable && begin, ...otherStarts]} />
    </Split>
  );
  const failure = action.error && (
    <Notice
      tone="bad"
      className="mx-5 mb-2"
      actions={
        <>
          {hasCode(action.error, "conflict") && <Button onClick={resolve}>Ask the agent to resolve</Button>}
          <IconButton icon={X} label="Dismiss" onClick={action.reset} />
        </>
      }
    >
      {sentence(action.error.message)}
    </Notice>
  );
  return { buttons, failure };
}

function Split({
  command,
  primary,
  busy,
  children,
}: {
  command: Command;
  primary: boolean;
  busy: boolean;
  children: ReactNode;
}) {
  const variant = primary ? "primary" : "secondary";
  return (
    <div className={primary ? "flex gap-px" : "flex"}>
      <Button variant={variant} icon={command.icon} busy={busy} className="rounded-r-none" onClick={command.run}>
        {command.title}
      </Button>
      <Menu
        align="end"
        trigger={
          <IconButton
            variant={variant}
            icon={ChevronDown}
            label={`Other ways to ${command.title.toLowerCase()}`}
            disabled={busy}
            className="rounded-l-none border-l-0"
          />
        }
      >
        {children}
      </Menu>
    </div>
  );
}
