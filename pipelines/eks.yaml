# yaml-language-server: $schema=../schemas/pipeline.schema.json
# SLACK_WEBHOOK_URL=… kubeflap tail --pipeline pipelines/eks.yaml
sources:
  - type: eks
    cluster: prod
    region: eu-west-1
  # - type: eks
  #   cluster: staging
  #   region: us-east-1
  #   roleArn: arn:aws:iam::111122223333:role/kubeflap

listen: 127.0.0.1:9464

alerts:
  receivers:
    - type: slack
      url: { env: SLACK_WEBHOOK_URL }
    # - type: pagerduty
    #   routingKey: { env: PAGERDUTY_ROUTING_KEY }
    #   minSeverity: critical
