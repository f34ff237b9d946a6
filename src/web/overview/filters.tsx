import type { JSX } from 'preact';
import { FACET_NAMES, type Facet, FILTER_KEYS } from '../../report/html/filter.js';
import { Icon } from '../parts/icon.js';
import { type Route, replaceRoute } from '../route.js';

export function Filters({ facets, route }: { facets: Record<Facet, string[]>; route: Route }): JSX.Element {
  const change = (key: keyof Route, value: string): void => replaceRoute({ ...route, page: undefined, [key]: value });
  // A link may ask for a value that no incident has; its menu must still show why nothing matches.
  const choices = (name: Facet): string[] => [...new Set([...facets[name], route[name] ?? ''])].filter(Boolean);
  return (
    <search class="filters line wrap">
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search"
          placeholder="Object, field, actor or cause"
          value={route.q ?? ''}
          onInput={({ currentTarget }) => change('q', currentTarget.value)}
        />
      </label>
      {FACET_NAMES.filter((name) => facets[name].length > 1 || route[name]).map((name) => (
        <select
          key={name}
          aria-label={name}
          class={route[name] ? 'active' : undefined}
          value={route[name] ?? ''}
          onChange={({ currentTarget }) => change(name, currentTarget.value)}
        >
          <option value="">Any {name}</option>
          {choices(name).map((value) => (
            <option key={value} value={value}>
              {value}
            </option>
          ))}
        </select>
      ))}
      {FILTER_KEYS.some((key) => route[key]) && (
        <button type="button" class="quiet" onClick={() => replaceRoute({})}>
          {route.groupId ? 'Show all groups' : 'Clear'}
        </button>
      )}
    </search>
  );
}
