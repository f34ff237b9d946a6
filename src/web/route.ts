import { FILTER_KEYS } from '../report/html/filter.js';
import type { Route } from '../report/html/views.js';
import { useCurrent } from './use-current.js';

export type { Route };

const KEYS = [...FILTER_KEYS, 'page', 'incident'] as const;

export function queryOf(route: Route): string {
  return new URLSearchParams(KEYS.flatMap((key) => (route[key] ? [[key, route[key]]] : []))).toString();
}

/** The route lives after the `#`, so that links work in a saved file too. */
export function linkTo(route: Route): string {
  return `#${queryOf(route)}`;
}

function currentRoute(): Route {
  const query = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(KEYS.flatMap((key) => (query.get(key) ? [[key, query.get(key)]] : [])));
}

/** Changes the view without a step in the history, as typing in a filter should. */
export function replaceRoute(route: Route): void {
  history.replaceState(null, '', linkTo(route));
  dispatchEvent(new HashChangeEvent('hashchange'));
}

export function useRoute(): Route {
  return useCurrent('hashchange', currentRoute);
}
