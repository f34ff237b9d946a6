# yaml-language-server: $schema=../schemas/pipeline.schema.json
# EVENTHUB_CONNECTION_STRING='…' TEAMS_WEBHOOK_URL=… kubeflap tail --pipeline pipelines/aks.yaml
sources:
  # One event hub can carry many clusters: each record names its own.
  - type: aks
    connectionString: { env: EVENTHUB_CONNECTION_STRING }
  # Or with Microsoft Entra ID, and no key:
  # - type: aks
  #   namespace: my-namespace
  #   eventHub: kube-audit

listen: 127.0.0.1:9464

alerts:
  receivers:
    - type: teams
      url: { env: TEAMS_WEBHOOK_URL }
