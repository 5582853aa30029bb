import { createStore } from "zustand";
import type { conductor, turn } from "@/api";
import type { News } from "@/api/events";
import { concerns } from "@/api/queries";

export type Transcript = Partial<Pick<conductor.Snapshot, "thread" | "pending" | "live">> & {
  messages: turn.Message[];
  runs: Record<string, conductor.Run>;
  cards: turn.Card[];
  queue: conductor.Queued[];
  error?: Error;
};

const kinds = ["thread", "run", "message", "draft", "card", "pending", "queue", "permission-mode", "done"];

/** While the person follows the end, older messages are let go past this many. */
const kept = 240;

/** Keeps one thread current, with no gap and no duplicate: snapshots say what is stored, deltas extend the live text. */
export class Follower {
  readonly store = createStore<Transcript>(() => ({ messages: [], runs: {}, cards: [], queue: [] }));
  /** False while the person has scrolled back to read. */
  atEnd = true;

  private reading = false;
  private readAgain = false;
  /** Events that came during a read, which its snapshot may or may not include. */
  private meanwhile: conductor.Event[] = [];

  constructor(
    readonly threadId: string,
    private readonly snapshot: (window: conductor.Window) => Promise<conductor.Snapshot>,
  ) {}

  hear = ({ changes, events }: News) => {
    const own = events.filter(({ threadId }) => threadId === this.threadId);
    const whole = this.apply(own);
    if (this.reading) this.meanwhile.push(...own);
    const follows = kinds.map((kind) => `${kind}:${this.threadId}`);
    if (!changes || changes.some((change) => concerns(follows, change)) || (!whole && !this.reading)) void this.read();
  };

  /** Returns false at a gap. */
  private apply(events: conductor.Event[]): boolean {
    const { runs, live: before } = this.store.getState();
    let live = before;
    const whole = events.every((event) => {
      if (event.runId !== live?.runId) return event.runId in runs;
      if (event.rev < live.rev) return true;
      if (event.progress) live = { ...live, progress: event.progress };
      else if (event.rev === live.rev + 1) live = { ...live, rev: event.rev, text: live.text + (event.text ?? "") };
      return event.rev === live.rev;
    });
    if (live !== before) this.store.setState({ live });
    return whole;
  }

  async read() {
    this.readAgain = true;
    if (this.reading) return;
    this.reading = true;
    try {
      while (this.readAgain) {
        this.readAgain = false;
        this.meanwhile = [];
        const after = this.store.getState().messages.at(-1)?.seq;
        let snapshot = await this.snapshot({ threadId: this.threadId, after, limit: after && kept });
        const behind = (snapshot.messages.at(-1)?.seq ?? snapshot.thread.lastSeq) < snapshot.thread.lastSeq;
        // Too far behind to catch up, it begins again at the end.
        if (behind) snapshot = await this.snapshot({ threadId: this.threadId });
        this.take(snapshot);
        if (!this.apply(this.meanwhile)) this.readAgain = true;
      }
    } catch (error) {
      this.store.setState({ error: error as Error });
    }
    this.reading = false;
  }

  private take({ messages: page, runs, ...rest }: conductor.Snapshot) {
    const old = this.store.getState();
    const joins = page[0]?.seq === (old.messages.at(-1)?.seq ?? 0) + 1;
    const messages = page.length === 0 ? old.messages : joins ? [...old.messages, ...page] : page;
    this.store.setState({
      ...rest,
      messages: this.atEnd && messages.length > kept ? messages.slice(-kept / 2) : messages,
      runs: { ...old.runs, ...byId(runs) },
      cards: rest.cards.map(
        (card) => old.cards.find(({ id, version }) => id === card.id && version === card.version) ?? card,
      ),
      error: undefined,
    });
  }

  async readEarlier() {
    const before = this.store.getState().messages[0]?.seq;
    const page = await this.snapshot({ threadId: this.threadId, before });
    this.store.setState(({ messages, runs }) =>
      messages[0]?.seq === before
        ? { messages: [...page.messages, ...messages], runs: { ...byId(page.runs), ...runs } }
        : {},
    );
  }
}

const byId = (runs: conductor.Run[]) => Object.fromEntries(runs.map((run) => [run.id, run]));
