-- +goose Up
CREATE TABLE projects (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  prefix TEXT NOT NULL UNIQUE,
  folder TEXT NOT NULL UNIQUE,
  last_number INTEGER NOT NULL DEFAULT 0,
  created_at DATETIME NOT NULL
);

CREATE TABLE boards (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  repo TEXT NOT NULL,
  live BOOLEAN NOT NULL
);

CREATE TABLE tickets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL REFERENCES projects,
  board_id INTEGER NOT NULL REFERENCES boards,
  number INTEGER NOT NULL,
  live BOOLEAN NOT NULL, -- false in the trash
  status TEXT NOT NULL,
  position REAL NOT NULL,
  priority TEXT NOT NULL,
  kind TEXT NOT NULL,
  work_type TEXT NOT NULL,
  parent_id INTEGER REFERENCES tickets ON DELETE SET NULL,
  locked BOOLEAN NOT NULL,
  version INTEGER NOT NULL,
  created_at DATETIME NOT NULL,
  updated_at DATETIME NOT NULL,
  source TEXT NOT NULL, -- its identity in the tracker it was imported from
  branch TEXT NOT NULL,
  worktree TEXT NOT NULL,
  claim TEXT,
  labels TEXT NOT NULL,
  title TEXT NOT NULL,
  criteria TEXT NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (project_id, number)
);
-- The trailing columns let a filter run through a column without reading its tickets.
CREATE INDEX tickets_by_board ON tickets (board_id, live, status, position, id, priority, kind, number, labels);
CREATE INDEX tickets_by_status ON tickets (project_id, live, status, position, id);
CREATE INDEX tickets_by_parent ON tickets (parent_id, live, status) WHERE parent_id IS NOT NULL;
CREATE INDEX tickets_by_source ON tickets (project_id, source) WHERE source <> '';

-- Kept by the triggers below, so that a board's headings and filters cost the same at any size.
CREATE TABLE ticket_counts (
  board_id INTEGER NOT NULL,
  status TEXT NOT NULL,
  n INTEGER NOT NULL,
  PRIMARY KEY (board_id, status)
) WITHOUT ROWID;
CREATE TABLE label_counts (
  project_id INTEGER NOT NULL,
  label TEXT NOT NULL,
  n INTEGER NOT NULL,
  PRIMARY KEY (project_id, label)
) WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER count_new_ticket AFTER INSERT ON tickets BEGIN
  INSERT INTO ticket_counts VALUES (new.board_id, new.status, new.live) ON CONFLICT DO UPDATE SET n = n + new.live;
  INSERT INTO label_counts SELECT new.project_id, value, 1 FROM json_each(new.labels) WHERE new.live ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER count_moved_ticket AFTER UPDATE OF board_id, status, live ON tickets BEGIN
  UPDATE ticket_counts SET n = n - old.live WHERE board_id = old.board_id AND status = old.status;
  INSERT INTO ticket_counts VALUES (new.board_id, new.status, new.live) ON CONFLICT DO UPDATE SET n = n + new.live;
END;
CREATE TRIGGER count_labels AFTER UPDATE OF labels, live ON tickets BEGIN
  UPDATE label_counts SET n = n - old.live WHERE project_id = old.project_id AND label IN (SELECT value FROM json_each(old.labels));
  INSERT INTO label_counts SELECT new.project_id, value, 1 FROM json_each(new.labels) WHERE new.live ON CONFLICT DO UPDATE SET n = n + 1;
END;
-- +goose StatementEnd

CREATE TABLE dependencies (
  ticket_id INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
  blocker_id INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
  PRIMARY KEY (ticket_id, blocker_id)
) WITHOUT ROWID;
CREATE INDEX dependencies_by_blocker ON dependencies (blocker_id);

CREATE TABLE comments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  ticket_id INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
  live BOOLEAN NOT NULL,
  author_kind TEXT NOT NULL,
  author_name TEXT NOT NULL,
  created_at DATETIME NOT NULL,
  body TEXT NOT NULL
);
CREATE INDEX comments_by_ticket ON comments (ticket_id);

CREATE TABLE views (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL REFERENCES projects,
  name TEXT NOT NULL,
  layout TEXT NOT NULL,
  filter TEXT NOT NULL
);

-- Titles have an index of their own: limiting a search to one column would read every match in the others.
-- A rowid is project_id << 32 | number, so a project is one range of it.
CREATE VIRTUAL TABLE ticket_titles USING fts5 (words, content='', contentless_delete=1, prefix='1 2 3', tokenize='ascii');
CREATE VIRTUAL TABLE ticket_texts USING fts5 (words, content='', contentless_delete=1, tokenize='ascii');
