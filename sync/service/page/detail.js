// What is shown of the open table. Each part is {value} once it is read, or {error}, or undefined.

import { make, note, problem } from "./dom.js";
import { STATUSES, ago, badge, breakable, changesText, count, driftText, lagText, nameOf, plannedText } from "./format.js";
import { linkTo } from "./location.js";

const MOST_LINES = 12;
const TRIGGERS = {
  request: "on request", callback: "after the writer's callback", kafka: "after a Kafka event",
  inotify: "after a change on disk", catalog: "after a change in the catalog", retry: "tried again",
  config: "at start or reload", poll: "after a poll", verify: "on schedule",
};
const KINDS = { sync: "Sync", verify: "Full comparison", repair: "Repair" };
const PARTS = { withheld: "partition", partition_columns: "partition", partition_keys: "partition keys", touch: "time stamp of", serde: "SerDe parameter" };
const WATERMARKS = { last_commit_time_sync: "last synced commit", last_commit_completion_time_sync: "its completion" };
const APPROVALS = {
  move: "point the entry at another folder",
  mass_drop: "drop partitions that no commit explains",
  recreate: "build the entry anew, which loses its statistics",
};

const section = (title, ...children) => [make("h3", {}, title), children];
const whenRead = (part, view) => (!part ? note("Reading…") : part.error ? problem(`Unknown. ${part.error.message}`, "warn") : view(part.value));

function button(label, action, { primary = false, question = "" } = {}) {
  // Pause and Resume are one button, so that it keeps the focus.
  const key = action === "resume" ? "pause" : action;
  return make("button", { "data-action": action, "data-key": key, "data-question": question, class: primary && "primary" }, label);
}

function actions(table) {
  if (table.status === "skipped") return null;
  return make("p", "actions", table.status === "paused"
    ? button("Resume", "resume", { primary: true })
    : [button("Sync now", "sync"), button("Compare in full", "compare"), button("Pause", "pause")]);
}

function facts(table) {
  const fact = (label, value) => make("div", {}, make("dt", {}, label), make("dd", {}, value));
  const synced = table.last_synced !== table.last_commit ? "an older one" : table.error ? "the last, perhaps in part" : "the last";
  return make("dl", {},
    fact("Status", badge(table.status)),
    fact("Lag", lagText(table.lag_seconds)),
    fact("Last commit", table.last_commit_at ? ago(table.last_commit_at, `(${table.last_commit})`) : table.looked_at ? "none" : "unknown"),
    fact("Synced commit", table.last_synced ? make("span", { title: table.last_synced }, synced) : "none known"),
    fact("Compared in full", table.compared_at ? ago(table.compared_at) : "not known"));
}

const failure = (table) => make("div", "problem bad",
  make("strong", {}, table.cause), table.remedy && make("p", "remedy", table.remedy));

/** Both sides of each change. Paths inside the table are shown from there. */
function sides(changes, table, headings) {
  const folder = table.base_path.replace(/^file:\/*/, "/") + "/";
  const value = (text) => {
    if (text === null) return make("span", "quiet", "absent");
    const path = text.replace(/^file:\/*/, "/");
    return make("code", { title: text }, breakable(path.startsWith(folder) ? `./${path.slice(folder.length)}` : text));
  };
  const isWatermark = ({ part, name }) => part === "property" && Object.hasOwn(WATERMARKS, name);
  const label = (change) =>
    isWatermark(change) ? WATERMARKS[change.name] : `${PARTS[change.part] ?? change.part} ${change.name ?? ""}`;
  const rows = changes.toSorted((a, b) => isWatermark(a) - isWatermark(b)).slice(0, MOST_LINES).map((change) =>
    make("tr", {},
      make("td", {}, breakable(label(change)), change.entries && note(`only ${change.entries.join(", ")}`)),
      make("td", { "data-heading": headings[1] }, value(change.before)),
      make("td", { "data-heading": headings[2] }, value(change.after))));
  return rows.length > 0 && [
    make("table", "sides", make("thead", {}, make("tr", {}, headings.map((text) => make("th", {}, text)))), make("tbody", {}, rows)),
    changes.length > MOST_LINES && note("There are more. `metasync plan --verbose` lists them all."),
  ];
}

const SIDES = ["What", "In the catalog", "In the lake"];

/** The views of a merge-on-read table have the same changes, so the counts are not added up. */
const countsOf = (plans) => plannedText(Object.fromEntries(
  ["columns_added", "partitions_added", "partitions_updated", "partitions_dropped"]
    .map((key) => [key, Math.max(...plans.map((plan) => plan[key]))])));

function approvalView(approval, table) {
  const effect = approval.kinds.map((kind) => APPROVALS[kind]).join(", and ");
  const counts = countsOf(approval.tables);
  const question = `This will ${effect}, in ${nameOf(table)}. Go on?`;
  return [
    make("p", {}, `metasync withholds this plan, because it would ${effect}.`, counts && ` It has ${counts}.`),
    sides(approval.changes, table, SIDES),
    table.status !== "paused" && make("p", "actions", button("Approve this plan", `approve?plan=${approval.id}`, { primary: true, question })),
  ];
}

function planView(plan, table) {
  if (plan.approval) return approvalView(plan.approval, table);
  const errors = [...new Set(plan.tables.map((entry) => entry.error))].filter(Boolean);
  const others = errors.filter((error) => error !== table.error).map((error) => problem(error));
  if (plan.changes.length === 0) {
    const missing = plan.tables.find((entry) => entry.missing)?.missing;
    const nothing = missing ? `Nothing, as the ${missing} is missing.` : "Nothing to do.";
    return errors.length > 0 ? [note("Nothing can be applied while it fails."), others] : note(nothing);
  }
  const counts = countsOf(plan.tables);
  return [
    counts && make("p", {}, `A ${table.drift ? "repair" : "sync"} has ${counts}.`),
    sides(plan.changes, table, SIDES), others,
  ];
}

function pastDrift(table) {
  const found = table.last_drift;
  return found && !table.drift && section(["Drift, found ", ago(found.found_at), " and since mended"],
    note(driftText(found)), sides(found.changes, table, ["What", "Was in the catalog", "In the lake"]));
}

function runRow(run) {
  const counts = (run.kind === "verify" ? driftText : changesText)(run.per_entry);
  return make("li", {},
    make("span", "name", `${KINDS[run.kind]} `, make("span", "quiet", TRIGGERS[run.trigger])),
    make("span", "when quiet", ago(run.began, `(took ${Math.round(run.seconds * 1000)} ms)`)), badge(run.status),
    run.cause ? make("span", "cause bad", run.cause) : counts && make("span", "cause quiet", counts));
}

function timelineView([{ timeline }, { unfinished_writes: writes }]) {
  const markers = new Map(writes.map((write) => [write.time, write.markers]));
  const shown = timeline.filter((instant, at) => at >= timeline.length - MOST_LINES / 2 || markers.has(instant.time));
  const rows = shown.reverse().map((instant) => make("li", {},
    make("span", "name", instant.action), make("span", "when quiet", ago(instant.at, `(${instant.time})`)), badge(instant.state),
    markers.get(instant.time)?.slice(0, MOST_LINES).map((marker) => make("code", "cause quiet", `${marker.type} ${marker.file}`))));
  const older = timeline.length - shown.length;
  return rows.length === 0 ? note("No instant yet.") : [make("ul", "rows", rows), older > 0 && note(`and ${count(older, "older instant")}`)];
}

function tableView(table, { plan, timeline, message }) {
  return [
    make("h2", {}, breakable(nameOf(table))),
    make("p", "quiet", make("code", {}, breakable(table.base_path))),
    table.entries.length > 1 && note(`Registered as ${table.entries.join(", ")}`),
    facts(table),
    table.cause && failure(table),
    STATUSES[table.status].note && problem(STATUSES[table.status].note, STATUSES[table.status].tone),
    actions(table),
    make("div", { role: "status" }, message && problem(message.text, message.tone)),
    section(table.drift ? "What differs" : "Pending changes", whenRead(plan, (value) => planView(value, table)),
      table.status === "drift" && !plan?.value?.approval && make("p", "actions", button("Mend the drift", "repair", { primary: true }))),
    pastDrift(table),
    section("Recent runs", table.runs.length > 0 ? make("ul", "rows", table.runs.map(runRow)) : note("None yet.")),
    section("Timeline", whenRead(timeline, timelineView)),
  ];
}

export function detailView(open) {
  const close = make("a", { ...linkTo("close", { table: "" }), class: "close" }, "Close");
  if (open.table?.error?.status === 404) {
    return [close, make("h2", {}, "No such table"),
      note(`This service has no table called ${open.key}. It may have been dropped or renamed, or belong to another shard.`)];
  }
  return [close, whenRead(open.table, (table) => tableView(table, open))];
}
