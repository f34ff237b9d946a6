# yaml-language-server: $schema=../schemas/pipeline.schema.json
# KUBEFLAP_HASH_KEY=… kubeflap tail --pipeline pipelines/fleet-reader.yaml
# Run one for each set of clusters, each with its own name and database. The broker is that of docker-compose.yml.
fleet:
  role: reader
  name: demo
  brokers: [kafka:9092]
  partitions: 12

sources:
  - type: kafka
    brokers: [kafka:9092]
    topic: audit
    group: kubeflap.reader.audit

database: reader.db
