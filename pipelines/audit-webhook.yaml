# yaml-language-server: $schema=../schemas/pipeline.schema.json
# AUDIT_TOKEN=… kubeflap tail --pipeline pipelines/audit-webhook.yaml
sources:
  - type: audit-webhook
    listen: 0.0.0.0:8443
    cluster: local
    token: { env: AUDIT_TOKEN }
    tls:
      cert: { file: /etc/kubeflap/tls.crt }
      key: { file: /etc/kubeflap/tls.key }

listen: 127.0.0.1:9464
