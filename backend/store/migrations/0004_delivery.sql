-- +goose Up
-- One row each time a ticket is started afresh. Its current attempt is the one with the highest number.
CREATE TABLE attempts (
  id INTEGER PRIMARY KEY,
  ticket_id INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
  number INTEGER NOT NULL,
  key TEXT NOT NULL,
  project_id INTEGER NOT NULL,
  board_id INTEGER NOT NULL,
  thread_id TEXT NOT NULL UNIQUE,
  place TEXT NOT NULL,
  branch TEXT NOT NULL,
  dir TEXT NOT NULL,
  trunk_branch TEXT NOT NULL,
  trunk_remote TEXT NOT NULL,
  stage INTEGER NOT NULL,
  skip_setup BOOLEAN NOT NULL,
  base TEXT NOT NULL, -- the commit that it began from
  landing TEXT NOT NULL, -- a commit that was about to land, in case the app died before it could say so
  landing_onto TEXT NOT NULL,
  landed_from TEXT NOT NULL,
  landed_to TEXT NOT NULL,
  created_at DATETIME NOT NULL,
  UNIQUE (ticket_id, number)
);
