# yaml-language-server: $schema=../schemas/pipeline.schema.json
# kubeflap tail --pipeline pipelines/fleet-detector.yaml
# Run any number, all with this file. They need no disk. The broker is that of docker-compose.yml.
fleet:
  role: detector
  brokers: [kafka:9092]
  partitions: 12

# detection:
#   maxObjects: 50000 # for each partition
