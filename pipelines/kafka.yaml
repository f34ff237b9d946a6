# yaml-language-server: $schema=../schemas/pipeline.schema.json
# kubeflap tail --pipeline pipelines/kafka.yaml
# As it stands, this reads the broker that `npm run kafka` starts.
sources:
  - type: kafka
    brokers: [127.0.0.1:9092]
    topic: audit
    # tls: true
    # sasl:
    #   mechanism: scram-sha-512
    #   username: kubeflap
    #   password: { env: KAFKA_PASSWORD }

listen: 127.0.0.1:9464

# alerts:
#   receivers:
#     - type: webhook
#       url: { env: ALERT_URL }
#       secret: { env: KUBEFLAP_WEBHOOK_SECRET }
