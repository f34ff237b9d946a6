export const incidents = `
  -- What users see. The document is the Incident as JSON, evidence included; the other columns repeat parts of it.
  CREATE TABLE incidents (
    id         TEXT PRIMARY KEY,
    group_id   TEXT NOT NULL,
    cluster    TEXT NOT NULL,
    api_group  TEXT NOT NULL,
    resource   TEXT NOT NULL,
    namespace  TEXT NOT NULL,
    name       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    severity   TEXT NOT NULL,
    status     TEXT NOT NULL,
    first_seen INTEGER NOT NULL, -- milliseconds since 1970
    last_seen  INTEGER NOT NULL,
    document   TEXT NOT NULL
  ) STRICT;
  CREATE INDEX incidents_by_object ON incidents (name, namespace, resource, api_group, cluster);
  CREATE INDEX incidents_by_group ON incidents (group_id);

  -- Each incident as the engine reported it. An incident above is the merge of its sightings.
  CREATE TABLE sightings (
    id          TEXT NOT NULL,
    origin      TEXT NOT NULL, -- export or live
    incident_id TEXT NOT NULL REFERENCES incidents (id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    document    TEXT NOT NULL,
    PRIMARY KEY (id, origin)
  ) STRICT;
  CREATE INDEX sightings_by_incident ON sightings (incident_id);
`;
