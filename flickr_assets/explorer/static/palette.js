// Ten colours that colour-blind readers can tell apart, and then the same ten hatched.
// They are Petroff's, from "Accessible Color Sequences for Data Visualization" (2021).
"use strict";

const COLOURS = 10;

const colour = (number) => `var(--colour-${number % COLOURS})`;
const isHatched = (number) => number % (2 * COLOURS) >= COLOURS;
const svgPaint = (number) =>
  isHatched(number) ? `url(#hatch-${number % COLOURS})` : colour(number);
const cssPaint = (number) =>
  isHatched(number) ? `var(--hatch), ${colour(number)}` : colour(number);
const swatch = (number) => h("span.swatch", { "--paint": cssPaint(number) });

/** A letter or number on its colour, so that colour is never the only clue. */
function badge(number, text) {
  const isDark = [2, 4, 8].includes(number % COLOURS);
  const tone = isHatched(number) ? "hatched" : isDark ? "dark" : "light";
  return h(`span.badge.${tone}-paint`, { "--paint": cssPaint(number) }, h("span", text));
}

/** The patterns that `svgPaint` names. */
function hatching() {
  const svg = d3.create("svg").attr("class", "patterns").attr("aria-hidden", true);
  const patterns = svg
    .selectAll("pattern")
    .data(d3.range(COLOURS))
    .join("pattern")
    .attr("id", (number) => `hatch-${number}`)
    .attr("patternUnits", "userSpaceOnUse")
    .attr("patternTransform", "rotate(45)")
    .attr("width", 5)
    .attr("height", 5);
  patterns.append("rect").attr("width", 5).attr("height", 5).attr("fill", colour);
  patterns.append("rect").attr("width", 1.75).attr("height", 5).attr("fill", "var(--hatch-line)");
  return svg.node();
}

/** A topic has one colour on every page. */
function topicLink(topic, label) {
  return h("a.topic", { href: `topics.html#topic=${topic}` }, swatch(topic - 1), h("span", label));
}
