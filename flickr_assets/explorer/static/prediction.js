// Tag prediction: each method under each split, beside the results of Lin et al.
"use strict";

const METRICS = {
  ndcg: ["NDCG", "how near the top of its ten tags a method puts the right ones"],
  p_at_10: ["P@10", "the share of a method's ten tags that are right"],
  s_at_10: ["S@10", "the share of photos with a right tag among the ten"],
  mrr: ["MRR", "one over the rank of the first right tag"],
};
const SPLITS = {
  random: [
    "Random photos",
    "As in the paper. People tag in batches, so training holds near-copies of the test photos.",
  ],
  owner_days: ["New upload days", "No day of an owner's uploads is on both sides."],
  owners: ["New people", "Nothing by the photo's owner was seen in training."],
};
const METHODS = {
  Features: "the tags of photos that look alike",
  Tags: "the group's most used tags",
  "F/T": "themes of looks and tags",
  RSC: "themes of all relations, the paper's method",
  Ranker: "what suggest-tags uses",
};
const SHARES = [0.7, 0.9];

const currentMetric = () => view.among("metric", Object.keys(METRICS));
const currentShare = () => view.among("training", SHARES);
const scores = () => tables.prediction_scores.where({ train_share: currentShare() });
const methodPaint = (method) =>
  method === "Ranker" ? "var(--mark)" : method === "RSC" ? colour(1) : "var(--faint-mark)";

page((title) => {
  const lead = h(
    "p.lead",
    "How well each method guesses the tags of photos that it has not seen, beside the results of Lin et al. on 120 groups.",
  );
  const isScored = tables.prediction_scores.where({ source: "here" }).rows.length > 0;
  const controls = h(
    "div.controls",
    isScored &&
      choice(
        "metric",
        "Measure",
        Object.entries(METRICS).map(([metric, [name]]) => [metric, name]),
      ),
    choice(
      "training",
      "Trained on",
      SHARES.map((share) => [share, percent(share)]),
    ),
  );
  return [
    h("div.hero", h("div", title, lead)),
    !isScored &&
      note(
        "No group has been scored: that takes photos with tags. `flickr-assets status` gives each group's reason.",
      ),
    h(
      "section.first",
      h("div.section-head", h("h2", "Methods by split"), controls),
      isScored && [scoresFigure(), ratiosFigure()],
      tableFigure(),
    ),
  ];
});

/** Side by side, the methods' bars under each split. */
function bySplit(rows, width, { value, text, most, hasNotes, marks = () => [] }) {
  const splits = Object.keys(SPLITS).filter((split) => rows.some((row) => row.split === split));
  const methods = Object.keys(METHODS).filter((method) =>
    rows.some((row) => row.method === method),
  );
  const columns = width < 760 ? 1 : splits.length;
  const panel = (split) => {
    const own = rows.filter((row) => row.split === split && row[value] != null);
    const chart = plot({
      width: (width - 32 * (columns - 1)) / columns,
      height: 30 * methods.length + 26,
      marginLeft: 62,
      marginRight: 44,
      marginTop: 0,
      marginBottom: 26,
      x: { ...X_AXIS, label: null, domain: [0, most], ticks: 4, grid: true },
      y: { label: null, domain: methods, tickSize: 0, padding: 0.35 },
      marks: [
        Plot.barX(own, {
          x: value,
          y: "method",
          fill: ({ method }) => methodPaint(method),
          rx2: 3,
        }),
        marks(split),
        Plot.text(own, {
          y: "method",
          text: (row) => text(row[value]),
          frameAnchor: "right",
          dx: 42,
          fontWeight: 600,
          fill: "var(--ink)",
        }),
      ],
    });
    return h(
      "div",
      h("div", h("h4", SPLITS[split][0]), hasNotes && h("p.reading", SPLITS[split][1])),
      chart,
    );
  };
  return h("div.splits", { "--columns": columns }, splits.map(panel));
}

function scoresFigure() {
  return figure({
    title: () => `${METRICS[currentMetric()][0]}, averaged over groups`,
    reading: () =>
      `Longer is better: the measure is ${METRICS[currentMetric()][1]}. A tick marks the paper's value, on its own data.`,
    table: scores,
    watch: ["metric", "training"],
    draw(rows, width) {
      const value = currentMetric();
      const here = rows.filter((row) => row.source === "here");
      const paper = (split) => rows.filter((row) => row.source === "paper" && row.split === split);
      const marks = (split) =>
        Plot.tickX(paper(split), {
          x: value,
          y: "method",
          stroke: "var(--ink)",
          strokeWidth: 2,
          inset: -3,
        });
      const used = Object.entries(METHODS).filter(([method]) =>
        here.some((row) => row.method === method),
      );
      return [
        bySplit(here, width, {
          value,
          text: (score) => fixed(score, 3),
          most: 1,
          hasNotes: true,
          marks,
        }),
        legend(...used.map(([method, about]) => [methodPaint(method), `${method}: ${about}`])),
      ];
    },
  });
}

function ratiosFigure() {
  const { baseline } = tables.prediction_ratios.rows[0];
  return figure({
    title: `Figure 11. Relative to ${baseline}`,
    reading:
      `Each bar is a method's score over that of ${baseline}, on the same groups, so past the line is better.` +
      (baseline === "Features"
        ? ""
        : " The paper's baseline, Features, needs pixels, which no scored group has."),
    table: () =>
      tables.prediction_ratios.where({ train_share: currentShare(), metric: currentMetric() }),
    watch: ["metric", "training"],
    draw: (rows, width) =>
      bySplit(rows, width, {
        value: "ratio",
        text: (ratio) => `${fixed(ratio, 2)}×`,
        most: d3.max(rows, (row) => row.ratio) ?? 1,
        marks: () => Plot.ruleX([1], { strokeDasharray: "3 3" }),
      }),
  });
}

function tableFigure() {
  const metrics = ["s_at_10", "p_at_10", "mrr", "ndcg"];
  return figure({
    title: () => `Table ${2 + SHARES.indexOf(currentShare())}. Random photos held out`,
    reading:
      "Means over groups, ± their standard deviation. The paper's groups are not these, so compare the order of the methods more than their scores.",
    table: () => scores().where({ split: "random" }),
    watch: ["training"],
    draw(rows) {
      const line = (method) => {
        const [here, paper] = ["here", "paper"].map((source) =>
          rows.find((row) => row.method === method && row.source === source),
        );
        const spread = (metric) =>
          here?.[`${metric}_sd`] != null && h("small", ` ±${fixed(here[`${metric}_sd`], 2)}`);
        const pair = (metric) => [
          h("td", fixed(here?.[metric], 3), spread(metric)),
          h("td.quiet", fixed(paper?.[metric], 3)),
        ];
        return h(
          "tr",
          h("th", { scope: "row" }, method),
          h("td", whole(here?.group_count ?? 0)),
          metrics.map(pair),
        );
      };
      return besidePaper(
        "Scores",
        ["Method", "Groups"],
        metrics.map((metric) => METRICS[metric][0]),
        Object.keys(METHODS).map(line),
      );
    },
  });
}
