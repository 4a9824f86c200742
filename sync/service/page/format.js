// The routes' values as people read them.

import { make } from "./dom.js";

export const STATUSES = {
  failed: { tone: "bad", note: "" },
  drift: { tone: "warn", note: "The catalog differs from the lake, and has not been mended." },
  behind: { tone: "warn", note: "A sync is under way, or waits for its turn or for the catalog." },
  waiting: { tone: "warn", note: "Its writer is given a moment to make its own change to the catalog." },
  gone: { tone: "warn", note: "Its entry points at a folder that holds no table. Drop the entry, or restore the table." },
  paused: { tone: "accent", note: "It is not synced until you resume it, or the service restarts." },
  dropped: { tone: "quiet", note: "Its entry was dropped, and stays away until the table's next commit." },
  unregistered: { tone: "quiet", note: "It has no entry, and the config does not let metasync create one." },
  current: { tone: "good", note: "" },
  skipped: { tone: "quiet", note: "The config turns it off." },
};

const OTHER_TONES = { created: "good", updated: "good", completed: "good", requested: "warn", inflight: "warn" };

export const badge = (word, tone = STATUSES[word]?.tone ?? OTHER_TONES[word] ?? "quiet") =>
  make("span", `badge ${tone}`, word);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const nameOf = (table) =>
  (table.table ? `${table.database}.${table.table}` : table.base_path) + (table.target ? ` in ${table.target}` : "");

/** The text, with leave to break a line after each dot, slash or underscore. */
export const breakable = (text) => text.split(/(?<=[./_])/).flatMap((part) => [part, make("wbr", {})]);

export function duration(seconds) {
  const units = [[31557600, "year"], [86400, "day"], [3600, "hour"], [60, "minute"]];
  const [size, unit] = units.find(([length]) => seconds >= length) ?? [1, "second"];
  return count(Math.max(1, Math.floor(seconds / size)), unit);
}

export const lagText = (seconds) => (seconds > 0 ? duration(seconds) : "none");

// The browser's clock may be wrong, so ages are counted on the service's.
let clockOffset = 0;
export const noteServiceTime = (time) => (clockOffset = Date.parse(time) - Date.now());
export const serviceNow = () => Date.now() + clockOffset;

export const exactTime = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });

/** Such as "2 minutes ago", with the exact time, and `more`, on hover. */
export function ago(time, more = "") {
  const seconds = (serviceNow() - new Date(time)) / 1000;
  const words = Math.abs(seconds) < 5 ? "just now" : seconds > 0 ? `${duration(seconds)} ago` : `in ${duration(-seconds)}`;
  return make("time", { datetime: new Date(time).toISOString(), title: `${exactTime(time)} ${more}`.trim() }, words);
}

function phrases(counts, verbs) {
  const numbers = [counts.columns_added, counts.partitions_added, counts.partitions_updated, counts.partitions_dropped];
  return numbers
    .map((number, at) => number > 0 && `${count(number, at === 0 ? "column" : "partition")} ${verbs[at]}`)
    .filter(Boolean).join(", ");
}

export const changesText = (counts) => phrases(counts, ["added", "added", "updated", "dropped"]);
export const plannedText = (counts) => phrases(counts, ["to add", "to add", "to update", "to drop"]);
export const driftText = (counts) =>
  phrases(counts, ["missing", "missing from the catalog", "different in the catalog", "only in the catalog"]);
