// Sharing: figures 2 to 9 and table 1 of Negoescu and Gatica-Perez, beside the paper's values.
"use strict";

const BASES = {
  contexts: [
    "Every photo's groups",
    "These people's latest photos were each asked for their groups, as in the paper.",
  ],
  memberships: [
    "Their own groups",
    "These people's photos were looked for in the groups that they belong to, which misses invited photos.",
  ],
  pools: [
    "Followed pools",
    "These people were met only in the followed pools.",
    "Followed pools only",
  ],
  files: [
    "Files",
    "These people were met only in imported files, which stand in for groups.",
    "Imported files only",
  ],
  pools_and_files: [
    "Pools and files",
    "These people were met only in the followed pools and in imported files.",
    "Followed pools and files only",
  ],
};
const PARTIAL =
  " Counts are lower bounds, γ and π describe only the groups held here, and neither compares with the paper's.";
const MEASURES = {
  photo_count: "Photos",
  shared_photo_count: "Shared photos",
  group_count: "Groups",
  sharing_ratio: "Share of photos shared",
  gamma: "γ, groups per photo",
  pi: "π, photos per group",
};
const ACCOUNTS = { all: "All", pro: "Paying", free: "Non-paying" };

const currentBasis = () =>
  view.among(
    "basis",
    tables.sharing_bases.rows.map((row) => row.basis),
  );
const amountOf = (measure, value) =>
  measure === "sharing_ratio" && value != null ? `${decimal(100 * value)}%` : decimal(value);

page((title) => [
  h(
    "div.hero",
    h(
      "div",
      title,
      h(
        "p.lead",
        "How people share photos with groups, beside what Negoescu and Gatica-Perez found in 2008 among 22,414 people and 51,407 groups.",
      ),
    ),
  ),
  tables.sharing_bases.rows.length
    ? peopleSection()
    : note("No people are known yet. That takes photos with owners, and `flickr-assets run`."),
  section(
    "The groups",
    h("div.pair", sizeFigure("member_count", "Members"), sizeFigure("photo_count", "Photos")),
  ),
]);

function peopleSection() {
  const bases = tables.sharing_bases.rows;
  const options = bases.map(({ basis, user_count }) => [
    basis,
    `${BASES[basis][0]} (${whole(user_count)})`,
  ]);
  const about = live("div", ["basis"], () => {
    const [, origin, limit] = BASES[currentBasis()];
    const [{ user_count, sharer_count }] = tables.sharing_bases.where({
      basis: currentBasis(),
    }).rows;
    return note(
      origin +
        (limit
          ? PARTIAL
          : ` Of ${people(user_count)}, ${percent(sharer_count / user_count)} share with a group; in the paper, 50.9%.`),
    );
  });
  const figures = [
    histogram(
      3,
      "shared_photo_count",
      "Photos shared",
      "Bars count people by the photos that they share with groups.",
      "Shared photos",
    ),
    histogram(
      4,
      "sharing_ratio",
      "Share of photos shared",
      "Bars count those who share by how much of their collection they share.",
      "Share of a person's photos",
    ),
    scatter(
      5,
      "sharing_ratio",
      "Collection size and sharing",
      "A dot is people with that many photos who share that much of them.",
      "Photos",
      "Shared",
    ),
    histogram(
      6,
      "group_count",
      "Groups shared with",
      "Bars count people by the groups that hold their photos.",
      "Groups",
    ),
    histogram(
      7,
      "pi",
      "Group loyalty, π",
      "Bars count people by 1/π. Those on the left put many photos in each group; those on the right, one.",
      "1/π",
    ),
    histogram(
      8,
      "gamma",
      "Photo recycling, γ",
      "Bars count people by 1/γ. Those on the left put a photo in many groups; those on the right, in one.",
      "1/γ",
    ),
    scatter(
      9,
      "pi",
      "Recycling and loyalty",
      "A dot is people with that many groups per photo and photos per group.",
      MEASURES.gamma,
      MEASURES.pi,
    ),
  ];
  const head = h(
    "div.section-head",
    h("h2", "The people"),
    options.length > 1 && choice("basis", "Known through", options),
  );
  return h("section.first", head, about, summaryFigure(), h("div.pair", figures));
}

function limitBadge(limit = BASES[currentBasis()][2]) {
  return limit && h("p.limit", limit);
}

/** Values here and in the paper, from [name, here, paper] triples. */
function comparison(...triples) {
  const line = (source, place) =>
    h(
      "p",
      h("strong", source),
      triples.map((triple) => h("span", `${triple[0]} `, h("b", triple[place]))),
    );
  return h("div.comparison", line("Here", 1), line("Paper", 2));
}

function averages(measure, row, suffix = "") {
  const triple = (name) => [
    name + suffix,
    amountOf(measure, row[name]),
    amountOf(measure, row[`paper_${name}`]),
  ];
  return comparison(triple("mean"), triple("median"));
}

function personFigure(number, table, title, reading, draw, compare) {
  return figure({
    title: `Figure ${number}. ${title}`,
    reading,
    table: () => table.where({ figure: number, basis: currentBasis() }),
    watch: ["basis"],
    draw(rows, width) {
      if (rows.length) return [limitBadge(), draw(rows, width), compare()];
      return [
        note(
          limitBadge()
            ? "Unknown, because pools and files do not show the photos that people keep to themselves. Crawling people gives it."
            : "None of these people shares a photo.",
        ),
        compare(),
      ];
    },
  });
}

function histogram(number, measure, title, reading, axis) {
  const draw = (rows, width) => drawHistogram(rows, width, axis, "People");
  return personFigure(number, tables.sharing_histograms, title, reading, draw, () => {
    const [row] = tables.sharing_summary.where({
      basis: currentBasis(),
      account: "all",
      measure,
    }).rows;
    const symbol =
      { pi: " π", gamma: " γ" }[measure] ?? (measure.endsWith("count") ? " of sharers" : "");
    return row && averages(measure, row, symbol);
  });
}

/** Counts are binned by powers of two, and shares by twentieths. */
function drawHistogram(rows, width, axis, unit) {
  const { measure } = rows[0];
  const isCount = measure.endsWith("count");
  const place = (edge) => (!isCount ? edge : edge ? Math.log2(edge) : -1);
  const edge = (at) =>
    isCount
      ? d3.format(at < 10 ? "d" : ".2~s")(at < 0 ? 0 : 2 ** at)
      : d3.format(measure === "sharing_ratio" ? ".0%" : ".2~f")(at);
  const domain = isCount
    ? [Math.min(0, place(rows[0].bin_start)), Math.max(6, place(rows.at(-1).bin_end))]
    : [0, 1];
  const ticks = isCount
    ? d3.range(domain[0], domain[1] + 1, Math.ceil((40 * (domain[1] - domain[0])) / width))
    : 5;
  const title = (row) =>
    `From ${edge(place(row.bin_start))} to ${edge(place(row.bin_end))}: ${whole(row.item_count)}`;
  return plot({
    width,
    height: 220,
    marginLeft: 38,
    marginTop: 28,
    marginRight: 18,
    x: { ...X_AXIS, label: axis, domain, ticks, tickFormat: edge },
    y: { ...COUNT_AXIS, label: unit },
    marks: [
      Plot.rectY(rows, {
        x1: (row) => place(row.bin_start),
        x2: (row) => place(row.bin_end),
        y: "item_count",
        fill: "var(--mark)",
        insetLeft: 1,
        insetRight: 1,
        ry2: 2,
        title,
      }),
      BASELINE,
    ],
  });
}

function logarithmic(rows, axis) {
  const most = Math.max(
    10,
    d3.max(rows, (row) => row[axis]),
  );
  const steps = most > 300 ? [1] : [1, 3];
  const ticks = d3.cross(d3.range(9), steps, (power, step) => step * 10 ** power);
  return {
    type: "log",
    domain: [1, most],
    ticks: ticks.filter((tick) => tick <= most),
    tickFormat: whole,
  };
}

function scatter(number, y_measure, title, reading, xLabel, yLabel) {
  const draw = (rows, width) =>
    plot({
      width,
      height: 220,
      marginLeft: 42,
      marginTop: 28,
      inset: 8,
      x: { ...X_AXIS, label: xLabel, ...logarithmic(rows, "x") },
      y: {
        ...Y_AXIS,
        label: yLabel,
        ...(y_measure === "pi" ? logarithmic(rows, "y") : { domain: [0, 1], tickFormat: ".0%" }),
      },
      r: {
        domain: [
          1,
          Math.max(
            9,
            d3.max(rows, (row) => row.user_count),
          ),
        ],
        range: [2.5, 9],
      },
      marks: [
        Plot.dot(rows, { x: "x", y: "y", r: "user_count", fill: "var(--mark)", fillOpacity: 0.5 }),
      ],
    });
  return personFigure(
    number,
    tables.sharing_points,
    title,
    `${reading} A larger dot is more people.`,
    draw,
    () => {
      const [row] = tables.sharing_correlations.where({ basis: currentBasis(), y_measure }).rows;
      return (
        row &&
        comparison(["correlation", fixed(row.correlation, 2), fixed(row.paper_correlation, 2)])
      );
    },
  );
}

/** Flickr's own counts where it gave any, as in the paper; else what is held here. */
function sizeFigure(measure, name) {
  const sizes = tables.group_sizes.where({ measure }).rows;
  const row = sizes.find(({ basis }) => basis === "reported") ?? sizes[0];
  const table = tables.sharing_histograms.where({ figure: 2, measure, basis: row?.basis });
  if (!table.rows.length) return note(`Groups' ${name.toLowerCase()} have not been counted yet.`);
  const isReported = row.basis === "reported";
  return figure({
    title: `Figure 2. ${name} per group`,
    reading: `Bars count groups by their ${name.toLowerCase()}, as ${isReported ? "Flickr reports them" : "seen in the data here"}. Each bar spans twice the one before.`,
    table,
    draw: (rows, width) => [
      !isReported && limitBadge("Pools and files held here only"),
      drawHistogram(rows, width, name, "Groups"),
      averages(measure, row),
    ],
  });
}

function summaryFigure() {
  return figure({
    title: "Table 1. People who share, by kind of account",
    reading:
      "Each cell is the mean, with the median in brackets. A dash is a value that this data cannot tell.",
    table: () => tables.sharing_summary.where({ basis: currentBasis() }),
    watch: ["basis"],
    draw(rows) {
      if (!rows.length) return note("None of these people shares a photo.");
      const cells = d3.index(
        rows,
        (row) => row.measure,
        (row) => row.account,
      );
      const line = ([measure, name]) => {
        const both = (mean, median) =>
          mean == null ? UNKNOWN : `${amountOf(measure, mean)} (${amountOf(measure, median)})`;
        const pair = (row) => [
          h("td", both(row.mean, row.median)),
          h("td.quiet", both(row.paper_mean, row.paper_median)),
        ];
        return h(
          "tr",
          h("th", { scope: "row" }, name),
          Object.keys(ACCOUNTS).map((account) => pair(cells.get(measure).get(account))),
        );
      };
      return [
        limitBadge(),
        besidePaper(
          "Table 1",
          ["Per person"],
          Object.values(ACCOUNTS),
          Object.entries(MEASURES).map(line),
        ),
      ];
    },
  });
}
