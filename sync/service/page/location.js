// The search, the filter, the page and the open table live in the URL.

const KEYS = ["q", "status", "page", "table"];

export function view() {
  const parameters = new URLSearchParams(location.search);
  const given = Object.fromEntries(KEYS.map((key) => [key, parameters.get(key) ?? ""]));
  return { ...given, page: Math.max(1, Math.min(Number.parseInt(given.page, 10) || 1, 1e6)) };
}

/** The URL of this view with some changes. */
export function urlWith(changes) {
  const next = { ...view(), ...changes };
  const query = new URLSearchParams(Object.entries(next).filter(([key, value]) => value && !(key === "page" && value === 1)));
  return query.size > 0 ? `?${query}` : "./";
}

/** The attributes of a link that changes the view without loading the page again. */
export const linkTo = (key, changes) => ({ href: urlWith(changes), "data-go": "true", "data-key": key });
