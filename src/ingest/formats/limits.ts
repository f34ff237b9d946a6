export const MAX_EVENT_BYTES = 16 << 20;
/** Gzip inside gzip is what Firehose makes of CloudWatch's messages. */
export const MAX_GZIP_LAYERS = 3;
/** About 3 MB of a typical YAML document. */
export const MAX_YAML_TOKENS = 1_000_000;
