-- +goose Up
-- key_id names an entry in the system keychain. The key itself is never stored here.
CREATE TABLE model_profiles (
  name TEXT NOT NULL PRIMARY KEY COLLATE NOCASE,
  provider TEXT NOT NULL,
  base_url TEXT NOT NULL,
  model TEXT NOT NULL,
  key_env TEXT NOT NULL,
  key_id TEXT NOT NULL,
  conversation BOOLEAN NOT NULL,
  worker BOOLEAN NOT NULL
);
