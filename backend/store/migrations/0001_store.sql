-- +goose Up
CREATE TABLE feed (
  seq INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  project_id INTEGER NOT NULL,
  id TEXT NOT NULL
);

CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- One row for each run that changed anything. An undo is a run too.
CREATE TABLE ledger_runs (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  project_id INTEGER NOT NULL,
  author_kind TEXT NOT NULL,
  author_name TEXT NOT NULL,
  label TEXT NOT NULL,
  at DATETIME NOT NULL,
  own_edit BOOLEAN NOT NULL,
  undoes TEXT NOT NULL DEFAULT '',
  undone_by TEXT NOT NULL DEFAULT '',
  reverted INTEGER NOT NULL DEFAULT 0,
  kept INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX ledger_runs_by_project ON ledger_runs (project_id, seq);
CREATE INDEX ledger_own_edits ON ledger_runs (project_id, seq) WHERE own_edit;

-- A change, its undo, the undo of that and so on form a chain: root is the first, depth the place in it.
CREATE TABLE changes (
  id INTEGER PRIMARY KEY,
  run_id TEXT NOT NULL,
  at DATETIME NOT NULL,
  entity TEXT NOT NULL,
  entity_id INTEGER NOT NULL,
  field TEXT NOT NULL,
  old TEXT NOT NULL,
  new TEXT NOT NULL,
  ref INTEGER,
  root INTEGER,
  depth INTEGER NOT NULL
);
CREATE INDEX changes_by_run ON changes (run_id);
CREATE INDEX changes_by_entity ON changes (entity, entity_id);
CREATE INDEX changes_by_ref ON changes (entity, ref) WHERE ref IS NOT NULL;
CREATE INDEX changes_by_root ON changes (root) WHERE root IS NOT NULL;
