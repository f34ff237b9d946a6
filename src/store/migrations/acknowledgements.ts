export const acknowledgements = `
  -- When a message first listed the incident. The alert's earlier messages were not about it.
  ALTER TABLE alert_members ADD COLUMN told_at INTEGER NOT NULL DEFAULT 0;

  -- An acknowledgement used to cover a whole alert. Now each incident that its messages have listed has its own.
  INSERT OR IGNORE INTO acknowledgements
    SELECT other.incident_id, json_set(document, '$.incidentId', other.incident_id, '$.along', named.incident_id)
    FROM acknowledgements JOIN alert_members AS named USING (incident_id)
    JOIN alert_members AS other USING (receiver, alert_key, alert_started_at)
    WHERE EXISTS (
      SELECT 1 FROM outbox
      WHERE receiver = other.receiver AND alert_key = other.alert_key AND instr(body, other.incident_id) > 0
    );

  CREATE TRIGGER acknowledgement_ends AFTER UPDATE OF status ON incidents WHEN old.status != new.status BEGIN
    UPDATE acknowledgements SET document = json_set(document, '$.hasEnded', json('true')) WHERE incident_id = new.id;
  END;
`;
