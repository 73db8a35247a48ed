// A chart with its title, a sentence on how to read it, its rows as CSV and their SQL.
"use strict";

/**
 * `draw(rows, width)` gives the chart. `title`, `reading` and `table` are values, or functions if
 * they depend on the view's names in `watch`.
 */
function figure({ title, reading, table, draw, controls, watch = [] }) {
  const now = (part) => (typeof part === "function" ? part() : part);
  const [heading, sentence, body] = [h("h3"), h("p.reading"), h("div.chart")];
  const [tools, sql, showSource] = sourceOf(
    () => now(table),
    () => now(title),
  );
  function redraw(width) {
    fill(body, draw(now(table).rows, width));
    for (const svg of body.querySelectorAll("svg[role]:not([aria-label])")) {
      svg.setAttribute("aria-label", `${heading.textContent}. ${sentence.textContent}`);
    }
  }
  drawings.set(body, { redraw });
  view.watch(watch, () => {
    // Text that is set again is laid out again, even if it is the same.
    if (heading.textContent !== now(title)) heading.textContent = now(title);
    if (sentence.textContent !== now(reading)) sentence.textContent = now(reading);
    showSource();
    if (body.isConnected) requestDrawing(body);
  });
  return h(
    "figure.panel",
    h("figcaption", h("div.title", heading, tools), sentence),
    sql,
    controls,
    body,
  );
}

/** The CSV and SQL buttons, the place where the SQL opens, and a function that refreshes both. */
function sourceOf(table, title) {
  const sql = h("pre.sql", { hidden: "", tabindex: 0 });
  const toggle = button("", { onclick: () => ((sql.hidden = !sql.hidden), refresh()) }, "SQL");
  const save = button("", { onclick: () => download(table()) }, "CSV");
  function refresh() {
    save.setAttribute("aria-label", `CSV of ${title()}`);
    toggle.setAttribute("aria-label", `SQL of ${title()}`);
    toggle.setAttribute("aria-expanded", !sql.hidden);
    sql.textContent = sql.hidden ? "" : table().sql;
  }
  return [h("div.tools", save, toggle), sql, refresh];
}

function download(table) {
  // The byte order mark makes Excel read the file as UTF-8.
  const address = URL.createObjectURL(new Blob(["\ufeff", table.csv], { type: "text/csv" }));
  h("a", { href: address, download: `${table.name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** An Observable Plot, as one labelled image that the site's style sheet styles. */
function plot(options) {
  const svg = Plot.plot({ className: "plot", marginRight: 12, marginBottom: 38, ...options });
  svg.querySelector("style").remove();
  svg.setAttribute("role", "img");
  for (const part of svg.querySelectorAll("[aria-label]")) {
    part.dataset.part = part.getAttribute("aria-label");
    part.removeAttribute("aria-label");
  }
  return svg;
}

/** Calls `choose(x, y)` with the place of a click that is not on a link. */
function onClick(svg, choose) {
  svg.classList.add("clickable");
  svg.addEventListener("click", (event) => {
    if (!event.target.closest("a")) choose(...d3.pointer(event, svg));
  });
  return svg;
}

const X_AXIS = { tickSize: 0, tickPadding: 8, labelAnchor: "center", labelArrow: false };
const Y_AXIS = { tickSize: 0, tickSpacing: 48, grid: true, labelArrow: false };
const COUNT_AXIS = { ...Y_AXIS, tickFormat: (tick) => (tick % 1 ? "" : d3.format("~s")(tick)) };
const BASELINE = Plot.ruleY([0], { stroke: "var(--strong-line)" });
const HALO = {
  fill: "var(--ink)",
  stroke: "var(--panel)",
  strokeWidth: 3.5,
  pointerEvents: "none",
};

/** A key, from [paint, label] pairs. */
function legend(...entries) {
  const entry = ([paint, label]) => h("li", h("span.swatch", { "--paint": paint }), label);
  return h("ul.legend", entries.map(entry));
}

/** Of some boxes {x, y, width, height}, by their centres, those that overlap no earlier one. */
function uncrowded(boxes) {
  const kept = [];
  const overlap = (a, b) =>
    2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
  for (const box of boxes) if (!kept.some((other) => overlap(box, other))) kept.push(box);
  return kept;
}

const shortened = (text, most) =>
  [...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text;
