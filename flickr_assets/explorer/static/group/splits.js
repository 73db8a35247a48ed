// How themes divide as K grows, and the modularity curve that picks the best K.
"use strict";

function splitsSection() {
  const tree = figure({
    title: "How themes split",
    reading:
      "Each column divides the photos among K themes, and ribbons follow them to the next K. Click a column to go there.",
    table: tables.hierarchy,
    watch: ["k"],
    draw: drawSplits,
  });
  const curve = figure({
    title: "Modularity",
    reading:
      "Higher means themes that stand further apart. The best K is the smallest that comes near the top.",
    table: tables.modularity,
    watch: ["k"],
    draw: drawModularity,
  });
  return section(
    "From few themes to many",
    h("div.pair.wide-first", tables.hierarchy.rows.length > 0 && tree, curve),
  );
}

/** A chart with K along it, in which the current K is marked and a click chooses another. */
function overK(width, options, marks) {
  const ks = allKs();
  const every = Math.ceil((26 * ks.length) / width);
  const svg = plot({
    width,
    height: 280,
    marginTop: 20,
    ...options,
    x: {
      ...X_AXIS,
      label: "Number of themes, K",
      domain: [ks[0] - 0.5, ks.at(-1) + 0.5],
      ticks: ks.filter((_, place) => place % every === 0),
      tickFormat: "d",
    },
    marks: [
      Plot.rect([currentK()], {
        x1: (k) => k - 0.5,
        x2: (k) => k + 0.5,
        fillOpacity: 0.07,
        fill: "var(--ink)",
        insetTop: -8,
        insetBottom: -24,
        r: 6,
      }),
      marks,
    ],
  });
  return onClick(svg, (x) => setK(d3.least(ks, (k) => Math.abs(svg.scale("x").apply(k) - x))));
}

function drawSplits(flows, width) {
  const blocks = new Map();
  for (const k of allKs()) {
    const themes = inFamilyOrder(k);
    const gap = 0.2 / allKs().at(-1);
    const scale = 0.8 / d3.sum(themes, (theme) => theme.photo_count);
    let top = (0.2 - gap * (k - 1)) / 2;
    for (const theme of themes) {
      const bottom = top + theme.photo_count * scale;
      blocks.set(theme, { theme, k, scale, top, bottom, nextOut: top, nextIn: top });
      top = bottom + gap;
    }
  }
  const ends = flows.map((flow) => [
    blocks.get(themesAt(flow.k).get(flow.theme)),
    blocks.get(themesAt(flow.k + 1).get(flow.child_theme)),
    flow.photo_count,
  ]);
  const half = 0.17;
  const ribbons = d3
    .sort(
      ends,
      ([from]) => from.top,
      ([, to]) => to.top,
    )
    .flatMap(([from, to, size], ribbon) => {
      const isNew = to.theme.branch === from.k;
      const shared = {
        ribbon,
        branch: to.theme.branch,
        opacity:
          to.k === currentK() && isNew
            ? 0.85
            : isNew || to.theme.branch === from.theme.branch
              ? 0.38
              : 0.1,
      };
      return [
        {
          ...shared,
          x: from.k + half,
          top: from.nextOut,
          bottom: (from.nextOut += size * from.scale),
        },
        { ...shared, x: to.k - half, top: to.nextIn, bottom: (to.nextIn += size * to.scale) },
      ];
    });
  const all = [...blocks.values()];
  const lettered = all.filter(({ k, top, bottom }) => k === currentK() && bottom - top > 0.035);
  return overK(width, { marginLeft: 4, marginRight: 4, y: { axis: null, domain: [1, 0] } }, [
    Plot.areaY(ribbons, {
      x: "x",
      y1: "top",
      y2: "bottom",
      z: "ribbon",
      curve: "bump-x",
      fill: ({ branch }) => colour(branch),
      fillOpacity: "opacity",
    }),
    Plot.rect(all, {
      x1: ({ k }) => k - half,
      x2: ({ k }) => k + half,
      y1: "top",
      y2: "bottom",
      fill: ({ theme }) => svgPaint(theme.branch),
      title: ({ theme }) => `${themeName(theme)}: ${count(theme.photo_count, "photo")}`,
    }),
    Plot.text(lettered, {
      ...HALO,
      x: "k",
      y: ({ top, bottom }) => (top + bottom) / 2,
      text: ({ theme }) => letter(theme.branch),
      fontWeight: 600,
      fontSize: 10,
    }),
  ]);
}

function drawModularity(rows, width) {
  const place = { x: "k", y: "modularity" };
  const best = rows.filter((row) => row.is_best);
  return overK(width, { marginLeft: 36, y: { ...Y_AXIS, label: null, nice: true, insetTop: 8 } }, [
    Plot.line(rows, { ...place, stroke: "var(--mark)", strokeWidth: 2 }),
    Plot.dot(rows, {
      ...place,
      r: 2.5,
      fill: "var(--mark)",
      title: (row) => `K = ${row.k}: ${fixed(row.modularity, 3)}`,
    }),
    Plot.dot(best, { ...place, r: 6, strokeWidth: 2 }),
    Plot.text(best, { ...HALO, ...place, text: () => "Best", dy: -16, fontWeight: 600 }),
  ]);
}
