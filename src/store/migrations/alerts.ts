export const alerts = `
  -- The alerts that are waiting or firing. The document is a GroupAlert or a SourceAlert as JSON.
  CREATE TABLE alerts (
    receiver TEXT NOT NULL,
    subject  TEXT NOT NULL, -- group or source
    key      TEXT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (receiver, subject, key)
  ) STRICT;

  -- The alerts that an incident has been part of. A key can be used again, so the start belongs to the identity.
  CREATE TABLE alert_members (
    incident_id      TEXT NOT NULL REFERENCES incidents (id) ON DELETE CASCADE,
    receiver         TEXT NOT NULL,
    alert_key        TEXT NOT NULL,
    alert_started_at INTEGER NOT NULL,
    PRIMARY KEY (incident_id, receiver, alert_key, alert_started_at)
  ) STRICT;

  -- The body is a Notification as JSON. A receiver is known by its name only: its URL and keys are never stored.
  CREATE TABLE outbox (
    seq              INTEGER PRIMARY KEY,
    id               TEXT NOT NULL UNIQUE,
    receiver         TEXT NOT NULL,
    alert_key        TEXT NOT NULL,
    alert_started_at INTEGER NOT NULL,
    type             TEXT NOT NULL,
    firing           INTEGER NOT NULL,
    created_at       INTEGER NOT NULL,
    state            TEXT NOT NULL DEFAULT 'pending', -- pending, delivered or refused
    attempts         INTEGER NOT NULL DEFAULT 0,
    attempted_at     INTEGER,
    due_at           INTEGER NOT NULL DEFAULT 0,
    reason           TEXT,
    body             TEXT NOT NULL
  ) STRICT;
  CREATE INDEX outbox_by_state ON outbox (receiver, state, alert_key);
  CREATE INDEX outbox_by_alert ON outbox (receiver, alert_key);

  -- Receivers that asked, with Retry-After, to be left alone.
  CREATE TABLE outbox_pauses (
    receiver TEXT PRIMARY KEY,
    until    INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE acknowledgements (
    incident_id TEXT PRIMARY KEY REFERENCES incidents (id) ON DELETE CASCADE,
    document    TEXT NOT NULL
  ) STRICT;

  CREATE TABLE silences (
    id         TEXT PRIMARY KEY,
    expires_at INTEGER NOT NULL,
    document   TEXT NOT NULL
  ) STRICT;
`;
