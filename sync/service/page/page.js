// Reads the routes, keeps what they said, and draws it.

import { NeedsToken, get, hasToken, post, setToken, tablePath } from "./api.js";
import { chartsView } from "./charts.js";
import { detailView } from "./detail.js";
import { byId, fill, make, problem } from "./dom.js";
import { ago, badge, exactTime, noteServiceTime, serviceNow } from "./format.js";
import { listQuery, showList } from "./list.js";
import { urlWith, view } from "./location.js";

const REFRESH_MILLISECONDS = 5000;
const HISTORY_MILLISECONDS = 15_000;
const MESSAGE_MILLISECONDS = 10_000;
const PLAN_SECONDS = 300;
const DONE = {
  sync: "A sync has been asked for.", compare: "A full comparison has been asked for.",
  repair: "A repair has been asked for.", approve: "The plan is approved, for this once.",
};

const state = {
  overview: null,
  readAt: null, // When that was read.
  failure: null, // Why it could not be read since.
  history: null,
  open: { key: "" }, // See detail.js.
};

/** What a promise gives, as {value} or {error}. */
const settled = (promise) => promise.then((value) => ({ value }), (error) => ({ error }));

function problems() {
  const { overview, readAt, failure } = state;
  if (failure instanceof NeedsToken) return hasToken() && problem("That is not the token.");
  if (failure) {
    return problem(readAt ? [`Out of date since ${exactTime(readAt)}, `, ago(readAt), `. ${failure.message}`] : failure.message);
  }
  const refused = overview?.config_error && `The old config stays: ${overview.config_error}`;
  const errors = overview ? [...overview.catalogs.map((catalog) => catalog.error), ...overview.search_errors, refused] : [];
  return errors.filter(Boolean).map((error) => problem(error));
}

function draw() {
  const { overview, failure, open } = state;
  const needsToken = failure instanceof NeedsToken;
  byId("login").hidden = !needsToken;
  byId("main").hidden = needsToken || !overview;
  byId("main").classList.toggle("stale", Boolean(failure));
  byId("main").classList.toggle("has-detail", Boolean(open.key));
  byId("detail").hidden = !open.key;
  fill("problems", problems());
  if (!overview) return;
  const health = (catalog) => (failure ? badge("unknown") : catalog.error ? badge("down", "bad") : badge("up", "good"));
  fill("catalogs", overview.catalogs.map((catalog) => make("span", "quiet", `${catalog.name} `, health(catalog))));
  showList(overview, open.table?.value?.id ?? open.key);
  fill("charts", state.history && chartsView(state.history));
  fill("detail", open.key && detailView(open));
}

/** Reads one part of the open table, unless it is being read, or was read at this `version`. */
async function readPart(open, name, version, read) {
  const progress = (open.progress[name] ??= {});
  if (progress.isReading || progress.version === version) return;
  progress.isReading = true;
  open[name] = await settled(read());
  progress.isReading = false;
  progress.version = open[name].error ? undefined : version;
  draw();
}

async function readOpenTable() {
  const { open } = state;
  if (!open.key) return;
  const table = await settled(get(tablePath(open.key)));
  open.table = table;
  draw();
  if (table.error) return;
  const { id, status, last_commit: commit, runs } = table.value;
  const path = tablePath(id);
  // A plan costs catalog calls, so it is made again only when the table has moved on. The retries
  // of a table that keeps failing in the same way are no such move.
  const lastRun = runs[0]?.error ?? runs[0]?.began;
  const isDown = state.overview?.catalogs.some((catalog) => catalog.error);
  readPart(open, "plan", JSON.stringify([status, commit, lastRun, isDown, open.actions]), () => get(`${path}/plan`, PLAN_SECONDS));
  readPart(open, "timeline", JSON.stringify([commit, Math.floor(Date.now() / HISTORY_MILLISECONDS)]),
    () => Promise.all([get(`${path}/timeline`, 30), get(`${path}/markers`, 30)]));
}

let latestRead = 0;

async function readOverview() {
  const own = ++latestRead;
  const { value, error } = await settled(get(`v1/tables?${listQuery()}`));
  if (own !== latestRead) return; // The view has changed meanwhile.
  state.failure = error;
  if (value) {
    noteServiceTime(value.time);
    Object.assign(state, { overview: value, readAt: serviceNow() });
  }
  draw();
}

async function readHistory() {
  if (Date.now() - (state.history?.readAt ?? 0) < HISTORY_MILLISECONDS) return;
  const { value } = await settled(get("v1/history"));
  if (value) state.history = { ...value, readAt: Date.now() };
  draw();
}

const refresh = () => Promise.all([readOverview(), readOpenTable(), readHistory()]);

async function refreshForEver() {
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(refreshForEver, REFRESH_MILLISECONDS);
  }
}

/** Makes the page follow the URL. */
function followUrl() {
  const { q, table } = view();
  const before = state.open;
  if (byId("search").value !== q) byId("search").value = q;
  if (table !== before.key) {
    state.open = { key: table, progress: {}, actions: 0 };
    draw();
    const row = document.querySelector(`[data-key="table-${CSS.escape(before.table?.value?.id ?? before.key)}"]`);
    (table ? byId("detail") : row)?.focus({ preventScroll: Boolean(table) });
    byId("detail").scrollTop = 0;
    if (table && !byId("list").checkVisibility()) scrollTo(0, 0);
  }
}

function go(url, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", url);
  followUrl();
  refresh();
}

async function act({ action, question }) {
  const { open } = state;
  if (question && !confirm(question)) return;
  const { error } = await settled(post(`${tablePath(open.table.value.id)}/${action}`, PLAN_SECONDS));
  const text = error ? error.message : DONE[action.split("?")[0]];
  const message = text && { text, tone: error ? "bad" : "good" };
  open.message = message;
  open.actions += 1;
  setTimeout(() => open.message === message && (open.message = null), MESSAGE_MILLISECONDS);
  refresh();
  setTimeout(refresh, 1000); // As a rule the run is over by then.
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-go]");
  const button = event.target.closest("button[data-action]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
    event.preventDefault();
    if (link.closest("#pages")) byId("list").scrollIntoView();
    go(link.href);
  } else if (button) {
    act(button.dataset);
  }
});
document.addEventListener("keydown", (event) => {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  } else if (event.key === "Escape" && state.open.key) {
    go(urlWith({ table: "" }));
  }
});
byId("search").addEventListener("input", (event) => go(urlWith({ q: event.target.value, page: 1 }), { replace: true }));
byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(byId("token").value);
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
window.addEventListener("popstate", () => go(location.href, { replace: true }));
followUrl();
refreshForEver();
