// Who fills the pool, who is new to it, and which other groups are near it.
"use strict";

function peopleSection() {
  if (!tables.contributors.rows.length) return null;
  const hasDates = tables.activity.rows.length > 0;
  return section("People", h("div.pair", contributorsFigure(), hasDates && newcomersFigure()));
}

function contributorsFigure() {
  const { half_owner_count, owner_count, lapsed_count, best_k } = theGroup();
  const name = (row) =>
    best_k
      ? chooser(".plain", "person", row.user_id, "contributor", h("span", personName(row)))
      : personName(row);
  return figure({
    title: "Contributors",
    reading:
      `Bars are photos in the pool. Half of it comes from ${whole(half_owner_count)} of ${people(owner_count)}.` +
      (lapsed_count
        ? ` Grey marks those who posted nothing in the group's last year: ${whole(lapsed_count)} in all.`
        : ""),
    table: tables.contributors,
    watch: ["person"],
    draw: (rows) =>
      bars(
        rows.map((row) => ({
          label: name(row),
          value: row.photo_count,
          text: whole(row.photo_count),
          fill: row.is_lapsed ? "var(--faint-mark)" : null,
        })),
      ),
  });
}

function newcomersFigure() {
  const latest = (row) =>
    h("li", h("span.person", personName(row)), h("span.quiet", day(row.first_posted_at)));
  const { newcomer_count, clock } = theGroup();
  const months = (rows) =>
    withoutStrays(rows.map((row) => ({ ...row, date: toDate(row.month), size: row.photo_count })));
  const bar = { x: "date", interval: d3.utcMonth, inset: 0, shapeRendering: "crispEdges" };
  const title = (row) =>
    `${month(row.month)}: ${people(row.owner_count)}, ${whole(row.newcomer_count)} of them new`;
  return figure({
    title: "Newcomers",
    reading: `Each bar is the people who posted in a month, by ${CLOCKS[clock]}; its blue part is those who had not posted before.`,
    table: tables.activity,
    draw: (rows, width) => [
      plot({
        width,
        height: 190,
        marginLeft: 30,
        marginTop: 8,
        marginBottom: 30,
        x: { ...X_AXIS, type: "utc", label: null, ticks: width / 100 },
        y: { ...COUNT_AXIS, label: null },
        marks: [
          Plot.rectY(months(rows), { ...bar, y: "owner_count", fill: "var(--faint-mark)" }),
          Plot.rectY(months(rows), { ...bar, y: "newcomer_count", fill: "var(--mark)" }),
          BASELINE,
          Plot.tip(months(rows), Plot.pointerX({ x: "date", y: "owner_count", title })),
        ],
      }),
      h("p.subhead", `${people(newcomer_count ?? 0)} first posted in the group's last 90 days`),
      h("ul.newcomers", tables.newcomers.rows.map(latest)),
    ],
  });
}

function neighboursSection() {
  const list = (table, title, reading, value, text, most) =>
    table.rows.length > 0 &&
    figure({
      title,
      reading,
      table,
      draw: (rows) =>
        bars(
          rows.map((row) => ({ label: groupLink(row), value: row[value], text: text(row[value]) })),
          most,
        ),
    });
  const lists = [
    list(
      tables.similar_groups,
      "By topics",
      "A longer bar is more overlap between the two groups' topics.",
      "likeness",
      percent,
      1,
    ),
    list(
      tables.overlaps,
      "By people",
      "Bars are the people who have photos in both pools.",
      "shared_member_count",
      whole,
    ),
  ];
  return lists.some((made) => made) && section("Similar groups", h("div.pair", lists));
}
