// Links between themes, a ring for each relation (Lin, figure 7).
"use strict";

const RELATIONS = {
  tag: "Tags",
  user: "People",
  time: "Time",
  visual: "Looks",
  place: "Places",
  title: "Titles",
};
const MOST_LINKS = 12;

function linksFigure() {
  return figure({
    title: "Links between themes",
    reading: `A thicker line joins themes whose photos have more in common, and a larger disc is a theme that holds together more. A ring draws its ${MOST_LINKS} strongest links at most.`,
    table: atK("links"),
    watch: ["k", ...CHOICES],
    draw(rows, width) {
      const relations = Object.keys(RELATIONS).filter((relation) =>
        rows.some((row) => row.relation === relation),
      );
      const side = Math.min(
        270,
        Math.floor(width / Math.min(relations.length, width < 700 ? 2 : 4)) - 1,
      );
      const ring = (relation) =>
        h("div", drawRing(rows, relation, side), h("p", RELATIONS[relation]));
      return h("div.rings", relations.map(ring));
    },
  });
}

function drawRing(all, relation, side) {
  const [themes, opacity] = [inFamilyOrder(currentK()), emphasis()];
  const isLoop = (row) => row.theme === row.other_theme;
  const rows = all.filter((row) => row.relation === relation);
  const own = new Map(rows.filter(isLoop).map((row) => [row.theme, row.probability]));
  const links = d3
    .sort(
      rows.filter((row) => !isLoop(row)),
      (row) => -row.probability,
    )
    .slice(0, MOST_LINKS);
  // One scale for all the rings, so that they can be compared.
  const most = d3.max(all, (row) => row.probability);
  const largest = Math.min(side / 15, (0.95 * side) / themes.length);
  const places = new Map(
    themes.map(({ theme }, place) => [
      theme,
      d3.pointRadial((2 * Math.PI * place) / themes.length, 1),
    ]),
  );
  const at =
    (axis, reach = 1, key = "theme") =>
    (row) =>
      reach * places.get(row[key])[axis];
  const reach = 1 + (largest + 9) / (side / 2 - largest - 22);
  const name = (theme) => letter(themesAt(currentK()).get(theme).branch);
  const svg = plot({
    width: side,
    height: side,
    axis: null,
    margin: largest + 22,
    marginRight: largest + 22,
    marginBottom: largest + 22,
    x: { domain: [-1, 1] },
    y: { domain: [1, -1] },
    r: { type: "identity" },
    marks: [
      Plot.link(links, {
        x1: at(0),
        y1: at(1),
        x2: at(0, 1, "other_theme"),
        y2: at(1, 1, "other_theme"),
        stroke: "var(--quiet)",
        strokeWidth: (row) => 0.5 + (1.5 * largest * row.probability) / most,
        strokeOpacity: (row) => 0.55 * Math.max(opacity(row.theme), opacity(row.other_theme)),
        title: (row) =>
          `${name(row.theme)} and ${name(row.other_theme)}: ${fixed(row.probability, 3)}`,
      }),
      Plot.dot(themes, {
        x: at(0),
        y: at(1),
        r: ({ theme }) => Math.max(2, largest * Math.sqrt((own.get(theme) ?? 0) / most)),
        fill: ({ branch }) => svgPaint(branch),
        fillOpacity: ({ theme }) => opacity(theme),
        stroke: "var(--panel)",
        title: themeName,
      }),
      Plot.text(themes, {
        x: at(0, reach),
        y: at(1, reach),
        text: ({ branch }) => letter(branch),
        fontWeight: 600,
        fontSize: side < 200 ? 9 : 11,
      }),
    ],
  });
  svg.setAttribute(
    "aria-label",
    `Links between themes through ${RELATIONS[relation].toLowerCase()}`,
  );
  return svg;
}
