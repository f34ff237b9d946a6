# yaml-language-server: $schema=../schemas/pipeline.schema.json
# kubeflap tail --pipeline pipelines/file.yaml
sources:
  # With several API servers, list each one's log under the same cluster.
  - type: file
    path: /var/log/kubernetes/audit.log
    cluster: local

listen: 127.0.0.1:9464

# alerts:
#   receivers:
#     - type: alertmanager
#       url: http://127.0.0.1:9093
