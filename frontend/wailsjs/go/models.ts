export namespace backlog {
	
	export interface Board {
	    id: number;
	    projectId: number;
	    name: string;
	    repo: string;
	}
	export interface Claim {
	    author: ledger.Author;
	    runId: string;
	}
	export interface Comment {
	    id: number;
	    author: ledger.Author;
	    createdAt: string;
	    body: string;
	}
	export interface Criterion {
	    text: string;
	    done: boolean;
	}
	export interface Summary {
	    id: number;
	    key: string;
	    projectId: number;
	    boardId: number;
	    title: string;
	    status: 'backlog'|'todo'|'in_progress'|'in_review'|'done'|'cancelled';
	    priority: 'none'|'low'|'medium'|'high'|'urgent';
	    kind: 'ticket'|'epic';
	    workType: 'coding'|'general';
	    labels: string[];
	    parent: string;
	    blockedBy: string[];
	    waitingOn: string[];
	    children: number;
	    childrenDone: number;
	    locked: boolean;
	    trashed: boolean;
	    claim?: Claim;
	    version: number;
	    branch: string;
	    worktree: string;
	}
	export interface Ticket {
	    id: number;
	    key: string;
	    projectId: number;
	    boardId: number;
	    title: string;
	    status: 'backlog'|'todo'|'in_progress'|'in_review'|'done'|'cancelled';
	    priority: 'none'|'low'|'medium'|'high'|'urgent';
	    kind: 'ticket'|'epic';
	    workType: 'coding'|'general';
	    labels: string[];
	    parent: string;
	    blockedBy: string[];
	    waitingOn: string[];
	    children: number;
	    childrenDone: number;
	    locked: boolean;
	    trashed: boolean;
	    claim?: Claim;
	    version: number;
	    branch: string;
	    worktree: string;
	    body: string;
	    criteria: Criterion[];
	    createdAt: string;
	    updatedAt: string;
	    source?: string;
	}
	export interface Detail {
	    ticket: Ticket;
	    parent: Summary[];
	    children: Summary[];
	    blockers: Summary[];
	    dependents: Summary[];
	    comments: Comment[];
	}
	export interface Draft {
	    boardId?: number;
	    title: string;
	    body?: string;
	    criteria?: Criterion[];
	    status?: string;
	    priority?: string;
	    kind?: string;
	    workType?: string;
	    labels?: string[];
	    parent?: string;
	    blockedBy?: string[];
	    top?: boolean;
	}
	export interface Event {
	    id: number;
	    runId: string;
	    author: ledger.Author;
	    at: string;
	    field: string;
	    text: string;
	    before?: string;
	    after?: string;
	    isUndo: boolean;
	    undone: boolean;
	}
	export interface Filter {
	    boardId?: number;
	    statuses?: string[];
	    priorities?: string[];
	    labels?: string[];
	    kind?: string;
	    parent?: string;
	    ready?: boolean;
	    waiting?: boolean;
	    text?: string;
	    trashed?: boolean;
	}
	export interface Graph {
	    layers: Summary[][];
	    cut: boolean;
	}
	export interface Page {
	    tickets: Summary[];
	    nextCursor: string;
	}
	export interface Place {
	    top?: boolean;
	    bottom?: boolean;
	    after?: string;
	    before?: string;
	}
	export interface Patch {
	    baseVersion?: number;
	    title?: string;
	    body?: string;
	    criteria?: Criterion[];
	    status?: string;
	    priority?: string;
	    kind?: string;
	    workType?: string;
	    boardId?: number;
	    locked?: boolean;
	    trashed?: boolean;
	    parent?: string;
	    labels?: string[];
	    addLabels?: string[];
	    removeLabels?: string[];
	    blockedBy?: string[];
	    addBlockers?: string[];
	    removeBlockers?: string[];
	    place?: Place;
	}
	
	export interface Project {
	    id: number;
	    name: string;
	    prefix: string;
	    folder: string;
	    createdAt: string;
	    boards: Board[];
	}
	export interface Query {
	    projectId: number;
	    filter: Filter;
	    limit?: number;
	    cursor?: string;
	}
	
	
	export interface View {
	    id: number;
	    projectId: number;
	    name: string;
	    layout: 'board'|'list';
	    filter: Filter;
	}

}

export namespace conductor {
	
	export interface Answer {
	    threadId: string;
	    questionId: string;
	    choices?: string[];
	    text?: string;
	}
	export interface EngineInfo {
	    info: turn.Info;
	    options: Record<string,string>;
	    lastUsed: boolean;
	}
	export interface Progress {
	    activity: string;
	    tokens?: turn.Tokens;
	    retry?: turn.Retry;
	    stalled: boolean;
	}
	export interface Event {
	    kind: 'delta'|'progress';
	    threadId: string;
	    runId: string;
	    rev: number;
	    text?: string;
	    progress?: Progress;
	}
	export interface Live {
	    runId: string;
	    rev: number;
	    text: string;
	    progress: Progress;
	}
	export interface Message {
	    threadId: string;
	    text: string;
	    focus?: turn.Focus[];
	    attachments?: turn.Media[];
	}
	export interface Metrics {
	    firstTextMs?: number;
	    modelMs: number;
	    toolMs: number;
	    steps: number;
	}
	export interface NewThread {
	    projectId: number;
	    boardId?: number;
	    ticketKey?: string;
	    title?: string;
	    engine?: string;
	    mode?: string;
	    options?: Record<string,string>;
	}
	export interface Pending {
	    id: string;
	    threadId: string;
	    runId: string;
	    kind: 'ask'|'workflow'|'permission';
	    workflow?: string;
	    workflowRun?: string;
	    step?: string;
	    question: turn.Question;
	    permission?: turn.Permission;
	    rules?: grants.Rule[];
	    behind: number;
	}
	export interface Playbook {
	    id: string;
	    source: string;
	    digest: string;
	    body: string;
	}
	
	export interface Queued {
	    id: string;
	    block: turn.Block;
	    offered: boolean;
	}
	export interface Run {
	    id: string;
	    threadId: string;
	    status: 'running'|'done'|'asked'|'cancelled'|'error';
	    stop: string;
	    engine: string;
	    workflowRun?: string;
	    refusal?: string;
	    text: string;
	    error: string;
	    interrupted: boolean;
	    startedAt: string;
	    endedAt?: string;
	    parkedUntil?: string;
	    tokens?: turn.Tokens;
	    tokensPartial: boolean;
	    costUsd?: number;
	    changes: number;
	    metrics: Metrics;
	    playbooks: string[];
	    playbook?: Playbook;
	    undone: boolean;
	    reverted: number;
	    kept: number;
	    figures: string;
	}
	export interface Sent {
	    runId: string;
	    queued: boolean;
	}
	export interface Thread {
	    id: string;
	    projectId: number;
	    boardId: number;
	    ticketKey: string;
	    surface: 'assistant'|'code'|'doctor'|'probe'|'step';
	    purpose: string;
	    title: string;
	    engine: string;
	    mode: string;
	    options: Record<string,string>;
	    origins: string[];
	    brief: string;
	    playbook?: Playbook;
	    lastSeq: number;
	    lastRunId: string;
	    parkedUntil?: string;
	    parkGuessed: boolean;
	    createdAt: string;
	    updatedAt: string;
	    archived: boolean;
	    state: 'idle'|'running'|'stalled'|'permission'|'question'|'parked'|'stopped'|'interrupted'|'failed';
	    activity: string;
	    running: boolean;
	}
	export interface Snapshot {
	    thread: Thread;
	    messages: turn.Message[];
	    runs: Run[];
	    pending?: Pending;
	    queue: Queued[];
	    cards: turn.Card[];
	    live?: Live;
	}
	
	export interface ThreadPatch {
	    title?: string;
	    brief?: string;
	    engine?: string;
	    mode?: string;
	    options?: Record<string,string>;
	    archived?: boolean;
	}
	export interface ThreadQuery {
	    projectId: number;
	    archived?: boolean;
	    search?: string;
	    all?: boolean;
	    limit?: number;
	    offset?: number;
	}
	export interface Trial {
	    ok: boolean;
	    durationMs: number;
	    text: string;
	    at: string;
	    options: Record<string,string>;
	}
	export interface Window {
	    threadId: string;
	    after?: number;
	    fromStart?: boolean;
	    before?: number;
	    limit?: number;
	}
	export interface answer {
	    text: string;
	    allow?: boolean;
	}

}

export namespace delivery {
	
	export interface AgentFile {
	    path: string;
	    text: string;
	    cut: boolean;
	    trusted: boolean;
	}
	export interface Attempt {
	    id: number;
	    number: number;
	    key: string;
	    projectId: number;
	    boardId: number;
	    threadId: string;
	    place: 'worktree'|'checkout'|'files';
	    branch: string;
	    dir: string;
	    target: string;
	    landed: string;
	    createdAt: string;
	}
	export interface Commands {
	    setup: string[];
	    checks: string[];
	    dev: string[];
	    envFiles: string[];
	}
	export interface File {
	    path: string;
	    oldPath?: string;
	    status: 'added'|'modified'|'deleted'|'renamed';
	    added: number;
	    deleted: number;
	    binary: boolean;
	    mode?: string;
	    fold?: 'binary'|'generated'|'huge';
	    configures?: boolean;
	}
	export interface Diff {
	    attempt: Attempt;
	    range: git.Range;
	    files: File[];
	    fileCount: number;
	    added: number;
	    deleted: number;
	    skipped: git.Skipped[];
	    landed: boolean;
	}
	
	export interface Lines {
	    lines: git.Line[];
	    next: number;
	}
	export interface LinesRequest {
	    boardId: number;
	    range: git.Range;
	    path: string;
	    oldPath?: string;
	    offset: number;
	}
	export interface MergeRequest {
	    projectId: number;
	    key: string;
	    attempt?: number;
	    method?: 'squash'|'merge'|'rebase';
	    reviewed?: string;
	}
	export interface Merged {
	    key: string;
	    branch: string;
	    commit: string;
	}
	export interface OpenRequest {
	    folder: string;
	    name?: string;
	    prefix?: string;
	    withoutRepository?: boolean;
	}
	export interface Opened {
	    project: backlog.Project;
	    boardId: number;
	    created: boolean;
	}
	export interface Setup {
	    boardId: number;
	    commands: Commands;
	    source: 'local'|'repository'|'proposed';
	    agentFiles: AgentFile[];
	    commandsTrusted: boolean;
	    trusted: boolean;
	    digest: string;
	    warning: string;
	}
	export interface StartRequest {
	    projectId: number;
	    key: string;
	    engine?: string;
	    mode?: string;
	    options?: Record<string,string>;
	    text?: string;
	    planFirst?: boolean;
	    inCheckout?: boolean;
	    startOver?: boolean;
	    skipSetup?: boolean;
	    confirmed?: boolean;
	}
	export interface Started {
	    threadId: string;
	    runId: string;
	}
	export interface Target {
	    projectId: number;
	    key: string;
	    attempt?: number;
	}

}

export namespace desktop {
	
	export interface Batch {
	    number: number;
	    changes: store.Entry[];
	    events: conductor.Event[];
	}
	export interface CommentPage {
	    comments: backlog.Comment[];
	    earlier: number;
	}
	export interface Exported {
	    path: string;
	    tickets: number;
	}
	export interface HistoryPage {
	    events: backlog.Event[];
	    earlier: number;
	}
	export interface ImportSource {
	    path?: string;
	    repository?: string;
	    dir?: string;
	}
	export interface Suggestion {
	    text: string;
	    focus: turn.Focus;
	}
	export interface Upload {
	    name: string;
	    data: string;
	}

}

export namespace devserver {
	
	export interface State {
	    running: boolean;
	    url: string;
	    log: string;
	}

}

export namespace exchange {
	
	export interface Found {
	    format: string;
	    path: string;
	}
	export interface Note {
	    text: string;
	    count: number;
	    examples: string[];
	}
	export interface Sample {
	    key: string;
	    title: string;
	    status: 'backlog'|'todo'|'in_progress'|'in_review'|'done'|'cancelled';
	    priority: 'none'|'low'|'medium'|'high'|'urgent';
	    labels: string[];
	}
	export interface Summary {
	    name: string;
	    format: string;
	    parts: string[];
	    part: string;
	    created: number;
	    skipped: number;
	    dependencies: number;
	    comments: number;
	    sample: Sample[];
	    notes: Note[];
	    runId: string;
	}
	export interface Target {
	    projectId: number;
	    boardId: number;
	    part?: string;
	}

}

export namespace flows {
	
	export interface Shape {
	    id: string;
	    name: string;
	    kind: 'agent'|'command'|'tool'|'ask'|'workflow'|'function'|'conversation'|'steps'|'branch'|'parallel'|'loop'|'foreach';
	    detail: string;
	    if: string;
	    optional: boolean;
	    retries: number;
	    children: Shape[];
	}
	export interface Entry {
	    id: string;
	    title: string;
	    description: string;
	    file: string;
	    error: string;
	    input: unknown;
	    needsInput: boolean;
	    needsAgent: boolean;
	    literalOnly: boolean;
	    trustBoard: number;
	    steps: Shape[];
	}
	export interface StepState {
	    id: string;
	    state: 'pending'|'running'|'waiting'|'done'|'skipped'|'excused'|'failed'|'stopped';
	    line: string;
	    threadId?: string;
	}
	export interface Run {
	    seq: number;
	    id: string;
	    projectId: number;
	    threadId: string;
	    workflow: string;
	    title: string;
	    byAgent: boolean;
	    status: 'running'|'suspended'|'parked'|'stopped'|'interrupted'|'failed'|'completed'|'cancelled';
	    error: string;
	    startedAt: string;
	    updatedAt: string;
	    steps: StepState[];
	    input: unknown;
	    output: unknown;
	    resumable: boolean;
	}
	
	export interface Start {
	    projectId: number;
	    workflow: string;
	    input?: unknown;
	    threadId?: string;
	    boardId?: number;
	    engine?: string;
	    mode?: string;
	    options?: Record<string,string>;
	}
	
	export interface Verdict {
	    workflow: string;
	    case: string;
	    differences: string[];
	}

}

export namespace forge {
	
	export interface Check {
	    name: string;
	    state: 'pending'|'passed'|'failed'|'skipped';
	    url: string;
	}
	export interface Comment {
	    id: string;
	    author: string;
	    path: string;
	    line: number;
	    text: string;
	}
	export interface Request {
	    number: number;
	    url: string;
	    state: 'open'|'merged'|'closed';
	}
	export interface Status {
	    pushed: string;
	    request?: Request;
	    checks: Check[];
	    comments: Comment[];
	    problem: string;
	}

}

export namespace git {
	
	export interface Line {
	    kind: 'hunk'|'context'|'added'|'deleted'|'note';
	    old?: number;
	    new?: number;
	    text: string;
	    cut?: boolean;
	}
	export interface Range {
	    from: string;
	    to: string;
	}
	export interface Skipped {
	    path: string;
	    reason: string;
	}

}

export namespace grants {
	
	export interface Grant {
	    id: number;
	    projectId: number;
	    scope: string;
	    action: string;
	    pattern: string;
	    createdAt: string;
	}
	export interface Rule {
	    action: string;
	    pattern: string;
	}

}

export namespace ledger {
	
	export interface Author {
	    kind: 'person'|'agent'|'app';
	    name: string;
	}
	export interface Run {
	    id: string;
	    projectId: number;
	    author: Author;
	    label: string;
	    at: string;
	    undoneBy: string;
	    reverted: number;
	    kept: number;
	}
	export interface Undone {
	    reverted: number;
	    kept: number;
	    keptKeys: string[];
	    runId: string;
	}

}

export namespace library {
	
	export interface Document {
	    path: string;
	    kind: 'markdown'|'image'|'other';
	    size: number;
	    modified: string;
	}
	export interface Playbook {
	    id: string;
	    title: string;
	    when: string;
	    tools: string[];
	    workTypes: string[];
	    requires: string[];
	    optional: string[];
	    outputs: string[];
	    body: string;
	    source: string;
	    folder: string;
	}
	export interface Entry {
	    playbook: Playbook;
	    shadowed: Playbook[];
	    unknown: string[];
	}
	export interface Index {
	    dir: string;
	    documents: Document[];
	    cut: boolean;
	    digest: string;
	}
	export interface Origin {
	    source: string;
	    folder: string;
	}
	
	export interface Problem {
	    source: string;
	    folder: string;
	    text: string;
	}
	export interface Shelf {
	    entries: Entry[];
	    problems: Problem[];
	}
	export interface Text {
	    path: string;
	    text: string;
	    digest: string;
	}

}

export namespace profiles {
	
	export interface Draft {
	    name: string;
	    provider: string;
	    baseUrl: string;
	    model: string;
	    key: string;
	    keyEnv: string;
	}

}

export namespace store {
	
	export interface Entry {
	    kind: string;
	    projectId: number;
	    id: string;
	}

}

export namespace terminal {
	
	export interface Ended {
	    exitCode: number;
	    availability: turn.Availability;
	}
	export interface Output {
	    data: string;
	    next: number;
	    ended?: Ended;
	}
	export interface Request {
	    engine: string;
	    action: 'install'|'sign-in';
	    choice: number;
	    columns: number;
	    rows: number;
	}
	export interface Started {
	    id: string;
	    command: string;
	    hint: string;
	}

}

export namespace turn {
	
	export interface AgentCommand {
	    id: string;
	    title: string;
	    program: string;
	    args: string[];
	}
	export interface Attempt {
	    path: string;
	    source: string;
	    ok: boolean;
	    outcome: string;
	}
	export interface CLI {
	    state: 'ready'|'missing'|'broken';
	    path: string;
	    source: string;
	    version: string;
	    attempts: Attempt[];
	    searched: string[];
	    notes: string[];
	    platform: string;
	    appPath: string;
	}
	export interface Availability {
	    ok: boolean;
	    need: string;
	    reason?: string;
	    purposes?: string[];
	    configDir?: string;
	    cli?: CLI;
	}
	export interface Button {
	    label: string;
	    action: 'install'|'sign-in'|'settings'|'retry-with'|'say'|'install-plugin'|'report'|'investigate';
	    engine?: string;
	    pane?: string;
	    message?: string;
	    plugin?: string;
	    candidates?: string[];
	}
	export interface Retry {
	    attempt: number;
	    limit: number;
	    reason: string;
	    since: string;
	    delayMs?: number;
	    durationMs?: number;
	    recovered?: boolean;
	}
	export interface ChangedItem {
	    verb: 'created'|'updated'|'deleted';
	    key: string;
	    title: string;
	}
	export interface Changes {
	    created: number;
	    updated: number;
	    deleted: number;
	    items: ChangedItem[];
	}
	export interface Card {
	    id: string;
	    schema: string;
	    title: string;
	    data: unknown;
	    version: number;
	    changedBy: string;
	}
	export interface Question {
	    text: string;
	    options?: string[];
	    multiple?: boolean;
	    freeText?: boolean;
	}
	export interface Trace {
	    name: string;
	    action: 'command'|'edit'|'read'|'search'|'fetch'|'plan'|'app'|'other';
	    args?: string;
	    ok: boolean;
	    summary: string;
	    durationMs: number;
	    outcome: 'success'|'no-match'|'condition-false'|'failed'|'declined'|'timed-out'|'interrupted';
	    exitCode?: number;
	    output?: string;
	}
	export interface Media {
	    id: string;
	    name: string;
	    type: string;
	    size: number;
	}
	export interface Focus {
	    kind: string;
	    id?: string;
	    key?: string;
	    title?: string;
	}
	export interface Block {
	    kind: 'text'|'media'|'trace'|'question'|'card'|'status'|'note'|'changes'|'retry'|'error';
	    text?: string;
	    details?: string;
	    focus?: Focus[];
	    attachments?: Media[];
	    steerId?: string;
	    media?: Media;
	    trace?: Trace;
	    question?: Question;
	    card?: Card;
	    changes?: Changes;
	    retry?: Retry;
	    buttons?: Button[];
	}
	
	
	
	
	
	export interface Choice {
	    value: string;
	    title: string;
	    searchesWeb?: boolean;
	}
	
	export interface Option {
	    key: string;
	    title: string;
	    help?: string;
	    choices?: string[];
	    perThread: boolean;
	}
	export interface Info {
	    id: string;
	    title: string;
	    purposes: string[];
	    modes: string[];
	    options: Option[];
	    steerable: boolean;
	    readsHistory: boolean;
	    literal: boolean;
	    usesProfiles: boolean;
	    takes: string[];
	    makes: string[];
	    answersFor: string[];
	    suggested: boolean;
	    docsUrl: string;
	}
	
	export interface Message {
	    seq: number;
	    role: 'user'|'agent'|'system';
	    runId: string;
	    at: string;
	    block: Block;
	}
	
	export interface Permission {
	    action: 'command'|'edit'|'read'|'search'|'fetch'|'plan'|'app'|'other';
	    tool: string;
	    command?: string;
	    paths?: string[];
	    diff?: string;
	    url?: string;
	    detail?: string;
	}
	export interface Pick {
	    key: string;
	    title: string;
	    choices: Choice[];
	    freeText: boolean;
	}
	export interface Profile {
	    name: string;
	    provider: string;
	    baseUrl: string;
	    model: string;
	    keyEnv: string;
	    storedKey: boolean;
	    conversation: boolean;
	    worker: boolean;
	}
	export interface Provider {
	    id: string;
	    title: string;
	    baseUrl: string;
	}
	
	
	export interface SetupCommand {
	    shown: string;
	}
	export interface SetupSteps {
	    install: SetupCommand[];
	    signIn?: SetupCommand;
	    signInHint?: string;
	}
	export interface Tokens {
	    input: number;
	    cacheRead: number;
	    cacheWrite: number;
	    output: number;
	}

}

