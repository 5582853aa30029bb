-- +goose Up
CREATE TABLE workflow_runs (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  project_id INTEGER NOT NULL,
  thread_id TEXT NOT NULL REFERENCES threads (id),
  workflow TEXT NOT NULL,
  title TEXT NOT NULL,
  by_agent BOOLEAN NOT NULL,
  status TEXT NOT NULL,
  error TEXT NOT NULL,
  started_at DATETIME NOT NULL,
  updated_at DATETIME NOT NULL,
  steps TEXT NOT NULL,
  input TEXT,
  output TEXT
);
CREATE INDEX workflow_runs_by_project ON workflow_runs (project_id, seq);

-- Append-only. What a run has done is what this says.
CREATE TABLE journal (
  seq INTEGER PRIMARY KEY,
  workflow_run TEXT NOT NULL REFERENCES workflow_runs (id),
  path TEXT NOT NULL,
  kind TEXT NOT NULL,
  data TEXT NOT NULL
);
CREATE INDEX journal_by_run ON journal (workflow_run);
