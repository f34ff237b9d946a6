import type { JSX } from 'preact';

const PATHS = {
  logo: 'M2 11.5h2.7v-7H8v7h3.3v-7H14',
  critical: 'M5.4 1.8h5.2l3.6 3.6v5.2l-3.6 3.6H5.4l-3.6-3.6V5.4zM8 4.8v3.7M8 11v.1',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1',
  info: 'M8 1.8a6.2 6.2 0 100 12.4A6.2 6.2 0 008 1.8zM8 7.5v3.7M8 5v.1',
  check: 'M3 8.5l3.2 3.2L13 4.8',
  copy: 'M6 6h7.5v7.5H6zM10 3.8V2.5H2.5V10h1.3',
  search: 'M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.3 10.3l3.4 3.4',
  back: 'M13 8H3M7 4L3 8l4 4',
  theme: 'M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5.5l2.6-2.6M8 9l4.7-4.7M8 12.5l5.8-5.8',
  silence: 'M4 11V7a4 4 0 016.3-3.3M12 7v4l1 1H6M7 14h2M2 14L14 2',
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
