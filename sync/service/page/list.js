// The lake's health, and one page of its tables.

import { fill, make } from "./dom.js";
import { STATUSES, ago, badge, breakable, count, duration, nameOf } from "./format.js";
import { linkTo, view } from "./location.js";

export const PAGE_SIZE = 50;
const ALWAYS_SHOWN = ["failed", "drift", "behind", "current"];
/** A sync that is merely under way is no trouble. */
const LATE_SECONDS = 60;

export function listQuery() {
  const { q, status, page } = view();
  // An old or mistyped link must not look like a service that fails.
  const known = status.split(",").filter((word) => Object.hasOwn(STATUSES, word));
  return new URLSearchParams({ q, status: known, order: "status", offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE });
}

const totalOf = ({ totals }) => Object.values(totals).reduce((sum, number) => sum + number, 0);

function verdict(overview) {
  const { totals, catalogs, longest_lag_seconds: lag } = overview;
  const troubles = [
    catalogs.some((catalog) => catalog.error) && "a catalog is down",
    totals.failed > 0 && `${count(totals.failed, "table")} failing`,
    totals.drift > 0 && `${count(totals.drift, "table")} with drift`,
    totals.gone > 0 && `${count(totals.gone, "table")} gone from the lake`,
    lag >= LATE_SECONDS && `lag of up to ${duration(lag)}`,
    overview.search_errors.length > 0 && "some tables may be missed",
  ].filter(Boolean).join(", ");
  const total = totalOf(overview);
  if (troubles) return make("span", "bad", troubles[0].toUpperCase() + troubles.slice(1));
  if (total === 0) return make("span", "quiet", "No table has been found");
  return make("span", totals.current > 0 ? "good" : "", `${totals.current.toLocaleString("en")} of ${count(total, "table")} current`);
}

function filter(status, number, tone) {
  const link = linkTo(`filter-${status}`, { status, page: 1 });
  return make("a", { ...link, class: "card", "aria-current": view().status === status && "true" },
    make("strong", number > 0 ? tone : "quiet", number.toLocaleString("en")), status || "all");
}

function tableRow(table, openId) {
  const link = { ...linkTo(`table-${table.id}`, { table: table.id }), "aria-current": table.id === openId && "true" };
  const when = table.lag_seconds > 0
    ? make("span", "warn", `${duration(table.lag_seconds)} behind`)
    : table.last_commit_at && ["last commit ", ago(table.last_commit_at, `(${table.last_commit})`)];
  return make("li", {}, make("a", link,
    make("span", "name", breakable(nameOf(table))), make("span", "when quiet", when), badge(table.status),
    table.cause && make("span", "cause bad", table.cause)));
}

function pages({ tables, matching }) {
  const { page } = view();
  const last = Math.max(1, Math.ceil(matching / PAGE_SIZE));
  const first = (page - 1) * PAGE_SIZE + 1;
  const link = (label, to, isOfUse) => isOfUse && make("a", linkTo(`page-${label}`, { page: to }), label);
  const empty = matching > 0 ? "No table is on this page." : "No table matches.";
  return [
    make("span", "quiet", tables.length > 0 ? `${first} to ${first + tables.length - 1} of ${count(matching, "table")}` : empty),
    link("First", 1, page > 1), link("Previous", Math.min(page - 1, last), page > 1),
    link("Next", page + 1, page < last), link("Last", last, page < last),
  ];
}

/** `openId` is the table whose details are shown. */
export function showList(overview, openId) {
  const statuses = Object.keys(STATUSES).filter(
    (status) => overview.totals[status] > 0 || ALWAYS_SHOWN.includes(status) || status === view().status);
  fill("verdict", verdict(overview));
  fill("totals", filter("", totalOf(overview), ""),
    statuses.map((status) => filter(status, overview.totals[status], STATUSES[status].tone)));
  fill("tables", overview.tables.map((table) => tableRow(table, openId)));
  fill("pages", pages(overview));
}
