// The last hour's lag and changes.

import { make, makeSvg } from "./dom.js";
import { changesText, duration, exactTime, lagText, serviceNow } from "./format.js";

const WIDTH = 600;
const HEIGHT = 48;
const HOUR = 3600_000;

const changesIn = (sample) =>
  sample.columns_added + sample.partitions_added + sample.partitions_updated + sample.partitions_dropped;

function chart({ samples, step_seconds: step }, { title, tone, valueOf, describe, summary }) {
  const most = Math.max(1, ...samples.map(valueOf));
  // A service that has just started has only minutes to show.
  const span = Math.min(HOUR, Math.max(HOUR / 12, samples.length * step * 1000));
  const width = (WIDTH * step * 1000) / span;
  const bars = samples.filter((sample) => valueOf(sample) > 0).map((sample) => {
    const height = Math.max(2, (HEIGHT * valueOf(sample)) / most);
    const x = WIDTH * (1 - (serviceNow() - Date.parse(sample.time)) / span) - width;
    return makeSvg("rect", { x: x.toFixed(1), y: HEIGHT - height, width: width * 0.85, height },
      makeSvg("title", {}, `${exactTime(sample.time)}: ${describe(sample)}`));
  });
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", class: tone, role: "img" };
  return make("figure", "card",
    make("figcaption", {}, make("h3", {}, title), make("span", "quiet", summary)),
    makeSvg("svg", { ...frame, "aria-label": `${title}: ${summary}` }, bars),
    make("p", "axis quiet", make("span", {}, `${duration(span / 1000)} ago`), make("span", {}, "now")));
}

export function chartsView(history) {
  const lagOf = (sample) => sample.longest_lag_seconds;
  const longest = Math.max(0, ...history.samples.map(lagOf));
  const total = history.samples.reduce((sum, sample) => sum + changesIn(sample), 0);
  return [
    chart(history, {
      title: "Longest lag", tone: "warn", valueOf: lagOf, describe: (sample) => lagText(lagOf(sample)),
      summary: longest > 0 ? `at most ${duration(longest)}` : "none",
    }),
    chart(history, {
      title: "Changes made", tone: "accent", valueOf: changesIn, describe: changesText,
      summary: `${total.toLocaleString("en")} in all`,
    }),
  ];
}
