import type { Envelope } from './envelope.js';

// An EventList, CloudWatch's filter- and get-log-events, Event Hubs, Kinesis, and Cloud Logging's API.
const LISTS = ['items', 'events', 'records', 'Records', 'entries'];

/** A list whose items need nothing from around them. */
export const batch: Envelope = {
  lists: LISTS,
  open(value) {
    const items = LISTS.map((key) => value[key]).find(Array.isArray);
    return items?.map((item) => ({ value: item }));
  },
};
