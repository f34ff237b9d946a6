import { type Command, Option } from 'commander';
import { UsageError } from '../base/errors.js';
import { plural } from '../base/numbers.js';
import { renderJson } from '../report/terminal.js';
import type { Database } from '../store/database.js';
import { databaseOption, formatOption, parseDuration } from './options.js';

interface Flags {
  db: string;
  format: 'text' | 'json';
  comment?: string;
}

interface SilenceFlags extends Flags {
  for?: number;
  remove?: string;
}

interface Result {
  json: object;
  lines: string[];
}

async function report({ db: path, format }: Flags, work: (db: Database) => Result): Promise<void> {
  const { withDatabase, inTransaction } = await import('../store/database.js');
  const { json, lines } = withDatabase(path, { create: false }, (db) => inTransaction(db, () => work(db)));
  process.stdout.write(format === 'json' ? renderJson({ version: 1, ...json }) : `${lines.join('\n')}\n`);
}

async function ack(typed: string[], flags: Flags & { undo?: boolean }): Promise<void> {
  const { acknowledge, unacknowledge } = await import('../store/muting.js');
  const ids = typed.map((id) => id.trim().toLowerCase());
  await report(flags, (db) => {
    if (flags.undo) {
      const lines = ids.map((id) => `${id} ${unacknowledge(db, id) ? 'is no longer' : 'was not'} acknowledged.`);
      return { json: { acknowledgements: [] }, lines };
    }
    const acknowledgements = ids.map((id) => acknowledge(db, id, flags.comment));
    const lines = acknowledgements.map(
      ({ incidentId }) =>
        `Acknowledged ${incidentId}, with the others in its alert so far. It stays quiet until it gets more severe, spreads or ends.`,
    );
    return { json: { acknowledgements }, lines };
  });
}

async function startSilence(terms: string[], duration: number, flags: Flags): Promise<void> {
  const { matchesIncident, parseMatcher } = await import('../model/alerts/matcher.js');
  const { describeSilence } = await import('../alerts/status-text.js');
  const { findIncident, listIncidents } = await import('../store/incidents.js');
  const { addSilence } = await import('../store/muting.js');
  await report(flags, (db) => {
    const withWholeId = (term: string): string => {
      const [, id] = /^(?:id=)?([\da-f]+)$/i.exec(term) ?? [];
      return id ? `id=${findIncident(db, id.toLowerCase()).id}` : term;
    };
    const matcher = parseMatcher(terms.map(withWholeId));
    const silence = addSilence(db, { matcher, expiresAt: Date.now() + duration, comment: flags.comment });
    const covered = listIncidents(db, { status: 'open' }).filter((incident) => matchesIncident(matcher, incident));
    const reach = matcher.source ? [] : [`It covers ${plural(covered.length, 'open incident')} now.`];
    return { json: { silences: [silence] }, lines: [`Added silence ${describeSilence(silence)}`, ...reach] };
  });
}

async function silence(terms: string[], flags: SilenceFlags): Promise<void> {
  const { remove } = flags;
  if (remove !== undefined && terms.length > 0) throw new UsageError("--remove takes a silence's ID and no matcher");
  if (flags.for !== undefined) return startSilence(terms, flags.for, flags);
  if (terms.length > 0) throw new UsageError('a silence needs an expiry, such as --for 4h');

  const { describeSilence } = await import('../alerts/status-text.js');
  const { listSilences, removeSilence } = await import('../store/muting.js');
  await report(flags, (db) => {
    if (remove !== undefined && !removeSilence(db, remove)) {
      throw new UsageError(`no silence has the ID "${remove}". \`kubeflap incidents silence\` lists them.`);
    }
    const silences = listSilences(db);
    const lines = remove === undefined ? silences.map(describeSilence) : [`Removed silence ${remove}.`];
    return { json: { silences }, lines: lines.length > 0 ? lines : ['No silences.'] };
  });
}

/** `incidents ack` and `incidents silence`. */
export function addMutingCommands(incidents: Command): void {
  const ackCommand = incidents
    .command('ack')
    .description("stop the reminders for an incident's alert, until it gets more severe")
    .argument('<id...>', 'an ID, or enough of its start')
    .option('--undo', 'take the acknowledgement back')
    .action(ack);
  const silenceCommand = incidents
    .command('silence')
    .description('hold back the alerts that match, for a time; with no arguments, list the silences')
    .argument('[matcher...]', "KEY=VALUE, such as cluster=prod namespace='team-*', or an incident's ID")
    .option('--for <duration>', 'how long, such as 4h or 7d', parseDuration)
    .addOption(new Option('--remove <id>', 'end a silence now').conflicts('for'))
    .action(silence);
  for (const command of [ackCommand, silenceCommand]) {
    command.option('--comment <text>', 'why, for whoever looks next');
    command.addOption(databaseOption()).addOption(formatOption('the result'));
  }
}
