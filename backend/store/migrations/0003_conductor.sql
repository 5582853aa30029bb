-- +goose Up
CREATE TABLE threads (
  number INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  project_id INTEGER NOT NULL, -- 0 for a probe
  board_id INTEGER NOT NULL,
  ticket_id INTEGER NOT NULL,
  ticket_key TEXT NOT NULL,
  parent_id TEXT NOT NULL, -- the thread whose workflow this one serves a step of
  surface TEXT NOT NULL,
  purpose TEXT NOT NULL,
  title TEXT NOT NULL,
  engine TEXT NOT NULL,
  mode TEXT NOT NULL,
  options TEXT NOT NULL,
  origins TEXT NOT NULL,
  brief TEXT NOT NULL,
  playbook TEXT,
  shelf TEXT NOT NULL DEFAULT '', -- 'archived', 'restored', or '' to follow the ticket
  session_id TEXT NOT NULL DEFAULT '',
  session_engine TEXT NOT NULL DEFAULT '',
  last_seq INTEGER NOT NULL DEFAULT 0,
  last_run_id TEXT NOT NULL DEFAULT '',
  parked_until DATETIME,
  park_guessed BOOLEAN NOT NULL DEFAULT false,
  limited_runs INTEGER NOT NULL DEFAULT 0,
  created_at DATETIME NOT NULL,
  updated_at DATETIME NOT NULL
);
CREATE INDEX threads_by_project ON threads (project_id, updated_at);
CREATE INDEX threads_by_ticket ON threads (ticket_id) WHERE ticket_id <> 0;
CREATE INDEX threads_parked ON threads (parked_until) WHERE parked_until IS NOT NULL;

CREATE TABLE runs (
  id TEXT PRIMARY KEY,
  thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
  after_seq INTEGER NOT NULL,
  status TEXT NOT NULL,
  stop TEXT NOT NULL,
  engine TEXT NOT NULL,
  workflow_run TEXT NOT NULL, -- set when a workflow takes the run in place of the engine
  error TEXT NOT NULL,
  refusal TEXT NOT NULL,
  interrupted BOOLEAN NOT NULL,
  started_at DATETIME NOT NULL,
  ended_at DATETIME,
  parked_until DATETIME,
  tokens TEXT,
  tokens_partial BOOLEAN NOT NULL,
  cost_usd REAL,
  changes INTEGER NOT NULL,
  metrics TEXT NOT NULL,
  playbooks TEXT NOT NULL,
  playbook TEXT,
  reached BOOLEAN NOT NULL DEFAULT false, -- the engine was given the turn
  stop_requested BOOLEAN NOT NULL DEFAULT false,
  -- Saved every second while it runs, for other processes and for after a crash.
  progress TEXT NOT NULL DEFAULT '{}',
  draft TEXT NOT NULL DEFAULT '',
  text TEXT NOT NULL
);
CREATE INDEX runs_by_thread ON runs (thread_id);
CREATE UNIQUE INDEX one_run_at_a_time ON runs (thread_id) WHERE status = 'running';

CREATE TABLE messages (
  id INTEGER PRIMARY KEY,
  thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
  seq INTEGER NOT NULL,
  role TEXT NOT NULL,
  run_id TEXT NOT NULL,
  at DATETIME NOT NULL,
  block TEXT NOT NULL,
  UNIQUE (thread_id, seq)
);
-- A rowid is a message's id, or minus a thread's number for its title.
CREATE VIRTUAL TABLE thread_texts USING fts5 (words, content='', contentless_delete=1, tokenize='ascii');

-- Messages that no agent has read yet.
CREATE TABLE queue (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
  workflow_run TEXT NOT NULL DEFAULT '', -- set for a workflow that is due to go on, in place of a message
  offered BOOLEAN NOT NULL,
  block TEXT NOT NULL
);
CREATE INDEX queue_by_thread ON queue (thread_id);

-- Questions and permission requests. A row stays until a run has taken its answer.
CREATE TABLE pending (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
  run_id TEXT NOT NULL,
  kind TEXT NOT NULL,
  workflow TEXT NOT NULL,
  workflow_run TEXT NOT NULL,
  step TEXT NOT NULL,
  ref TEXT NOT NULL,
  question TEXT NOT NULL,
  permission TEXT,
  rules TEXT,
  answer TEXT
);
CREATE INDEX pending_by_thread ON pending (thread_id);

CREATE TABLE cards (
  thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
  id TEXT NOT NULL,
  schema TEXT NOT NULL,
  title TEXT NOT NULL,
  version INTEGER NOT NULL,
  changed_by TEXT NOT NULL,
  data TEXT NOT NULL,
  PRIMARY KEY (thread_id, id)
);

CREATE TABLE grants (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL REFERENCES projects,
  scope TEXT NOT NULL,
  action TEXT NOT NULL,
  pattern TEXT NOT NULL,
  created_at DATETIME NOT NULL,
  UNIQUE (project_id, action, pattern, scope)
);
