// Topics: a map of topics and groups, the chosen topic, and how many topics groups are about.
"use strict";

const currentTopic = () => view.among("topic", tables.topics.rows.map((row) => row.topic));
const ofTopic = (table) => () => tables[table].where({ topic: currentTopic() });

page((title) => {
  const hero = h("div.hero", h("div", title, h("p.lead", "Subjects that run across groups, found by PLSA in the groups' tags.")));
  const [status] = tables.topic_status.rows;
  if (!tables.topics.rows.length) {
    return [hero, note(status?.reason ? `There are no topics, because ${status.reason}.` : "There are no topics yet; `flickr-assets status` says why.")];
  }
  return [
    hero,
    h("section.first", h("h2.unseen", "Each topic"), h("div.pair.wide-first", mapFigure(), h("div.stack", tagsFigure(), expertsFigure()))),
    section("Specialists and catch-alls", null, relevantFigure(Number(status.relevant_mass))),
  ];
});

function mapFigure() {
  const mapped = tables.topic_map.rows.filter((row) => row.group_id != null).length;
  const all = d3.sum(tables.relevant_topics.rows, (row) => row.group_count);
  const entry = ({ topic, label }) => {
    const state = { "aria-pressed": topic === currentTopic(), "data-key": `topic ${topic}` };
    return h("li", button(".plain", { ...state, onclick: () => view.set({ topic }) }, h("span.badge", swatch(topic - 1), topic), h("span", label)));
  };
  return figure({
    title: "Map of topics and groups",
    reading:
      "Near means alike. A disc is a topic, sized by its share of all tags; a dot is a group, in the colour of its main topic." +
      (mapped < all ? ` Of ${whole(all)} groups, the ${whole(mapped)} that are analysed or largest are shown.` : ""),
    table: tables.topic_map,
    watch: ["topic"],
    draw: (rows, width) => [drawMap(rows, width), h("ul.legend.topic-list", tables.topics.rows.map(entry))],
  });
}

function drawMap(rows, width) {
  const [topics, groups] = [rows.filter((row) => row.group_id == null), rows.filter((row) => row.group_id != null)];
  const height = Math.min(width, 540);
  const radius = (row) => Math.max(9, 0.14 * height * Math.sqrt(Math.min(row.prevalence, 0.4)));
  const isChosen = (row) => row.topic === currentTopic();
  const place = { x: "map_x", y: "map_y" };
  const inset = 24;
  const box = (row, text, below) => {
    const textWidth = 6.4 * text.length + 6;
    const x = Math.max(textWidth / 2, Math.min(width - textWidth / 2, inset + row.map_x * (width - 2 * inset)));
    return { text, x, y: inset + (1 - row.map_y) * (height - 2 * inset) + below, width: textWidth, height: 13 };
  };
  const numbers = topics.map((row) => box(row, `${row.topic}`, 0));
  const labels = d3.sort(topics, (row) => !isChosen(row)).map((row) => box(row, shortened(row.name.split(", ")[0], 20), radius(row) + 9));
  const names = groups.filter(isChosen).slice(0, 8).map((row) => ({ ...box(row, shortened(row.name || row.group_id, 24), -12), isGroup: true }));
  const shown = uncrowded([...numbers, ...labels, ...names]).filter((label) => !numbers.includes(label));
  const inPixels = { x: { value: "x", scale: null }, y: { value: "y", scale: null }, text: "text" };
  const svg = plot({
    width, height, axis: null, margin: inset, marginRight: inset, marginBottom: inset,
    x: { domain: [0, 1] }, y: { domain: [0, 1] }, r: { type: "identity" }, opacity: { type: "identity" },
    marks: [
      Plot.dot(topics, {
        ...place, r: radius, fill: (row) => svgPaint(row.topic - 1), fillOpacity: (row) => (isChosen(row) ? 0.6 : 0.28),
        stroke: (row) => (isChosen(row) ? "var(--ink)" : colour(row.topic - 1)), strokeWidth: (row) => (isChosen(row) ? 2 : 1),
      }),
      Plot.dot(groups, { ...place, r: groups.length > 200 ? 2.5 : 4.5, fill: (row) => colour(row.topic - 1), stroke: "var(--panel)", strokeWidth: 1, href: "_page" }),
      Plot.text(numbers, { ...HALO, ...inPixels, fontWeight: 700 }),
      Plot.text(shown.filter((label) => !label.isGroup), { ...HALO, ...inPixels, fontWeight: 600 }),
      Plot.text(shown.filter((label) => label.isGroup), { ...HALO, ...inPixels, fill: "var(--quiet)" }),
      Plot.tip(rows, Plot.pointer({ ...place, title: (row) => (row.group_id == null ? `Topic ${row.topic}: ${row.name}` : row.name || row.group_id) })),
    ],
  });
  // The keyboard reaches groups through the list of experts, and through Home.
  for (const link of svg.querySelectorAll("a")) link.setAttribute("tabindex", -1);
  return onClick(svg, (x, y) => view.set({ topic: d3.least(topics, (row) => Math.hypot(row.map_x - x, row.map_y - y)).topic }));
}

function topicBars(rows, label, most) {
  const bar = (row) => ({ label: label(row), value: row.probability, text: `${decimal(100 * row.probability)}%`, fill: cssPaint(row.topic - 1) });
  return bars(rows.map(bar), most);
}

function tagsFigure() {
  const topic = () => ofTopic("topics")().rows[0];
  return figure({
    title: () => `Topic ${topic().topic}: ${topic().label}`,
    reading: () => `Bars are each tag's share of the topic, which holds ${percent(topic().prevalence)} of all tags.`,
    table: ofTopic("topic_tags"),
    watch: ["topic"],
    draw: (rows) => topicBars(rows, ({ tag }) => h("a", { href: `index.html#${new URLSearchParams({ q: tag })}` }, tag)),
  });
}

function expertsFigure() {
  return figure({
    title: "Expert groups",
    reading: "Bars are how much of each group is about this topic.",
    table: ofTopic("topic_experts"),
    watch: ["topic"],
    draw: (rows) => topicBars(rows, groupLink, 1),
  });
}

function relevantFigure(mass) {
  const rows = tables.relevant_topics.rows;
  const upTo = (most) => percent(d3.sum(rows, (row) => (row.relevant_topic_count <= most) * row.group_count) / d3.sum(rows, (row) => row.group_count));
  return figure({
    title: "Relevant topics per group",
    reading:
      `Bars count groups by the fewest topics that hold ${percent(mass)} of them, so specialists are on the left. ` +
      `Here ${upTo(2)} need one or two, and ${upTo(5)} up to five. Negoescu and Gatica-Perez found 24.9% and 60.5%, with 50 topics and 80%.`,
    table: tables.relevant_topics,
    draw: (_, width) =>
      plot({
        width, height: 240, marginLeft: 36, marginTop: 28,
        x: { ...X_AXIS, type: "band", label: "Relevant topics", domain: d3.range(1, Math.max(10, rows.at(-1).relevant_topic_count) + 1), tickFormat: "d" },
        y: { ...COUNT_AXIS, label: "Groups" },
        marks: [Plot.barY(rows, { x: "relevant_topic_count", y: "group_count", fill: "var(--mark)", ry2: 3, title: (row) => count(row.group_count, "group") }), BASELINE],
      }),
  });
}
