export const vault = `
  -- The parts of the checkpoint that hold objects' bodies, encrypted. Only \`tail\` has the key, so it moves them here.
  CREATE TABLE vault (
    part  TEXT NOT NULL,
    key   TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (part, key)
  ) STRICT;

  -- The origin of a sighting may now also be 'former'. These are looked for at every save.
  CREATE INDEX former_sightings ON sightings (incident_id) WHERE origin = 'former';
`;
