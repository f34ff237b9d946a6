export const MAX_EVENT_BYTES = 16 << 20;
/** Code that walks an object recurses, so this is what keeps it off the end of the stack. */
export const MAX_DEPTH = 200;
/** Gzip inside gzip is what Firehose makes of CloudWatch's messages. */
export const MAX_GZIP_LAYERS = 3;
