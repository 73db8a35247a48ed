// Topics: a map of topics and groups, the chosen topic, and how many topics groups are about.
"use strict";

const currentTopic = () =>
  view.among(
    "topic",
    tables.topics.rows.map((row) => row.topic),
  );
const ofTopic = (table) => () => tables[table].where({ topic: currentTopic() });

page((title) => {
  const hero = h(
    "div.hero",
    h(
      "div",
      title,
      h("p.lead", "Subjects that run across groups, found by PLSA in the groups' tags."),
    ),
  );
  const [status] = tables.topic_status.rows;
  if (!tables.topics.rows.length) {
    return [
      hero,
      note(
        status?.reason
          ? `There are no topics, because ${status.reason}.`
          : "There are no topics yet; `flickr-assets status` says why.",
      ),
    ];
  }
  return [
    hero,
    h(
      "section.first",
      h("h2.unseen", "Each topic"),
      h("div.pair.wide-first", mapFigure(), h("div.stack", tagsFigure(), expertsFigure())),
    ),
    section("Specialists and catch-alls", relevantFigure(Number(status.relevant_mass))),
  ];
});

function mapFigure() {
  const mapped = tables.topic_map.rows.filter((row) => row.group_id != null).length;
  const all = d3.sum(tables.relevant_topics.rows, (row) => row.group_count);
  const entry = ({ topic, label }) => {
    const state = { "aria-pressed": topic === currentTopic(), "data-key": `topic ${topic}` };
    return h(
      "li",
      button(
        ".plain",
        { ...state, onclick: () => view.set({ topic }) },
        badge(topic - 1, topic),
        h("span", label),
      ),
    );
  };
  return figure({
    title: "Map of topics and groups",
    reading:
      "Near means alike. A disc is a topic, sized by its share of all tags; a dot is a group, in the colour of its main topic." +
      (mapped < all
        ? ` Of ${whole(all)} groups, the ${whole(mapped)} that are analysed or largest are shown.`
        : ""),
    table: tables.topic_map,
    watch: ["topic"],
    draw: (rows, width) => [
      drawMap(rows, width),
      h("ul.legend.topic-list", tables.topics.rows.map(entry)),
    ],
  });
}

function drawMap(rows, width) {
  const [topics, groups] = [
    rows.filter((row) => row.group_id == null),
    rows.filter((row) => row.group_id != null),
  ];
  const height = Math.min(width, 560);
  const largest = (0.3 * height) / Math.sqrt(Math.max(8, topics.length));
  const most = d3.max(topics, (row) => row.prevalence);
  const radius = (row) => Math.max(9, largest * Math.sqrt(row.prevalence / most));
  const inset = largest + 16;
  // A lone topic's groups must not be stretched across the map.
  const extent = (axis) => d3.extent([0.25, 0.75, ...rows.map((row) => row[axis])]);
  const x = d3.scaleLinear(extent("map_x"), [inset, width - inset]);
  const y = d3.scaleLinear(extent("map_y"), [height - inset, inset]);
  const place = { x: (row) => x(row.map_x), y: (row) => y(row.map_y) };
  const isChosen = (row) => row.topic === currentTopic();
  const topicOf = d3.index(topics, (row) => row.topic);

  const box = (row, text, below) => {
    const half = 3.3 * text.length + 3;
    const across = Math.max(half, Math.min(width - half, place.x(row)));
    return { text, x: across, y: place.y(row) + below, width: 2 * half, height: 13 };
  };
  const numbers = topics.map((row) => box(row, `${row.topic}`, 0));
  const names = d3
    .sort(topics, (row) => !isChosen(row))
    .map((row) => box(row, shortened(row.name.split(", ")[0], 20), radius(row) + 10));
  const labels = new Set([...numbers, ...uncrowded([...numbers, ...names])]);

  const paint = (row) => colour(row.topic - 1);
  const svg = plot({
    width,
    height,
    axis: null,
    x: { type: "identity" },
    y: { type: "identity" },
    r: { type: "identity" },
    opacity: { type: "identity" },
    marks: [
      Plot.link(groups, {
        x1: place.x,
        y1: place.y,
        x2: (row) => place.x(topicOf.get(row.topic)),
        y2: (row) => place.y(topicOf.get(row.topic)),
        stroke: paint,
        strokeOpacity: groups.length > 200 ? 0.08 : 0.5,
      }),
      Plot.dot(topics, {
        ...place,
        r: radius,
        fill: (row) => svgPaint(row.topic - 1),
        fillOpacity: (row) => (isChosen(row) ? 0.55 : 0.3),
        stroke: (row) => (isChosen(row) ? "var(--ink)" : paint(row)),
        strokeWidth: (row) => (isChosen(row) ? 2 : 1),
      }),
      Plot.dot(groups, {
        ...place,
        r: groups.length > 200 ? 2.5 : 5,
        fill: paint,
        stroke: "var(--panel)",
        strokeWidth: 1,
        href: "_page",
      }),
      Plot.text([...labels], { ...HALO, x: "x", y: "y", text: "text", fontWeight: 600 }),
      Plot.tip(
        rows,
        Plot.pointer({
          ...place,
          title: (row) =>
            row.group_id == null ? `Topic ${row.topic}: ${row.name}` : row.name || row.group_id,
        }),
      ),
    ],
  });
  // The keyboard reaches groups through the list of experts, and through Home.
  d3.select(svg)
    .attr("role", "group")
    .selectAll("a")
    .attr("tabindex", -1)
    .attr("aria-label", "The group's page");
  return onClick(svg, (across, down) => {
    const nearest = d3.least(rows, (row) => Math.hypot(place.x(row) - across, place.y(row) - down));
    view.set({ topic: nearest.topic });
  });
}

function topicBars(rows, label, most) {
  const bar = (row) => ({
    label: label(row),
    value: row.probability,
    text: `${fixed(100 * row.probability, 1)}%`,
    fill: cssPaint(row.topic - 1),
  });
  return bars(rows.map(bar), most);
}

function tagsFigure() {
  const topic = () => ofTopic("topics")().rows[0];
  return figure({
    title: () => `Topic ${topic().topic}: ${topic().label}`,
    reading: () =>
      `Bars are each tag's share of the topic, which holds ${percent(topic().prevalence)} of all tags.`,
    table: ofTopic("topic_tags"),
    watch: ["topic"],
    draw: (rows) =>
      topicBars(rows, ({ tag }) =>
        h("a", { href: `index.html#${new URLSearchParams({ q: tag })}` }, tag),
      ),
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
  const upTo = (most) =>
    percent(
      d3.sum(rows, (row) => (row.relevant_topic_count <= most) * row.group_count) /
        d3.sum(rows, (row) => row.group_count),
    );
  return figure({
    title: "Relevant topics per group",
    reading:
      `Bars count groups by the fewest topics that hold ${percent(mass)} of them, so specialists are on the left. ` +
      `Here ${upTo(2)} need one or two, and ${upTo(5)} up to five. Negoescu and Gatica-Perez found 24.9% and 60.5%, with 50 topics and 80%.`,
    table: tables.relevant_topics,
    draw: (_, width) =>
      plot({
        width,
        height: 240,
        marginLeft: 36,
        marginTop: 28,
        x: {
          ...X_AXIS,
          type: "band",
          label: "Relevant topics",
          domain: d3.range(1, Math.max(10, rows.at(-1).relevant_topic_count) + 1),
          tickFormat: "d",
        },
        y: { ...COUNT_AXIS, label: "Groups" },
        marks: [
          Plot.barY(rows, {
            x: "relevant_topic_count",
            y: "group_count",
            fill: "var(--mark)",
            title: (row) => count(row.group_count, "group"),
          }),
          BASELINE,
        ],
      }),
  });
}
