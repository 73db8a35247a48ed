// All themes over time, and the time axis that the cards' timelines share with it.
"use strict";

let madeCalendar;

/** The periods to draw. Empty ones are there only where they bound a run of others. */
function calendar() {
  if (madeCalendar) return madeCalendar;
  const rows = tables.timelines.where({ k: theGroup().best_k }).rows;
  const [interval] = PERIODS[rows[0].period];
  const all = d3
    .sort(
      d3.rollup(
        rows,
        (same) => d3.sum(same, (row) => row.photo_count),
        (row) => row.starts_at,
      ),
      ([start]) => start,
    )
    .map(([start, size]) => ({ start, size, date: toDate(start) }));
  const periods = withoutStrays(all);
  const isHeld = new Set(periods.map(({ date }) => +date));
  const neighbours = new Set(
    periods.flatMap(({ date }) => [-1, 1].map((by) => +interval.offset(date, by))),
  );
  const empty = [...neighbours]
    .filter((time) => !isHeld.has(time))
    .map((time) => ({ date: new Date(time), size: 0 }));
  const points = d3.sort([...periods, ...empty], ({ date }) => date);
  const leftOut =
    d3.sum(themesAt(theGroup().best_k).values(), (theme) => theme.photo_count) -
    d3.sum(periods, ({ size }) => size);
  return (madeCalendar = {
    ...rows[0],
    periods,
    points,
    leftOut,
    domain: d3.extent(points, ({ date }) => date),
  });
}

/** A few photos with far-off dates must not squeeze all the others into a corner. */
function withoutStrays(periods) {
  const sums = d3.cumsum(periods, ({ size }) => size);
  const few = sums.at(-1) / 100;
  const [first, last] = [few, sums.at(-1) - few].map(
    (sum) => periods[d3.bisectLeft(sums, sum)].date,
  );
  const reach = (last - first) / 2;
  return periods.filter(({ date }) => date >= first - reach && date <= +last + reach);
}

/** For each theme, its photos at each of the calendar's points. */
function series(rows) {
  const counts = d3.index(
    rows,
    (row) => row.theme,
    (row) => row.starts_at,
  );
  return (theme) =>
    calendar().points.map(({ start }) => counts.get(theme.theme)?.get(start)?.photo_count ?? 0);
}

function streamFigure() {
  if (!tables.timelines.rows.length) return null;
  const { clock, period, periods, leftOut } = calendar();
  if (periods.length === 1)
    return note(`There is no chart over time, since the dated photos fall in one ${period}.`);
  const busiest = d3.greatest(periods, ({ size }) => size);
  return figure({
    title: `Themes over time, by ${CLOCKS[clock]}`,
    reading:
      `A band's thickness is its theme's photos per ${period}; the busiest, ${periodName(busiest.start)}, had ${whole(busiest.size)} in all. ` +
      `Click any ${period} to light up its themes.${leftOut ? ` Not drawn: ${count(leftOut, "photo")} with no date, or a far-off one.` : ""}`,
    table: atK("timelines"),
    watch: ["k", ...CHOICES],
    draw: drawStream,
  });
}

function drawStream(rows, width) {
  const { points, periods, domain } = calendar();
  const [themes, sizesOf, opacity] = [inFamilyOrder(currentK()), series(rows), emphasis()];
  const tops = points.map(({ size }) => size / 2);
  const bands = themes.map((theme) =>
    sizesOf(theme).map((size, place) => ({
      theme,
      size,
      date: points[place].date,
      top: tops[place],
      bottom: (tops[place] -= size),
    })),
  );
  const [height, reach] = [width < 600 ? 230 : 290, d3.max(points, ({ size }) => size) / 2];
  const breakdown = (period) => {
    const cells = bands.map((band) => band[points.indexOf(period)]).filter(({ size }) => size);
    const lines = d3
      .sort(cells, ({ size }) => -size)
      .slice(0, 5)
      .map(({ theme, size }) => `${shortened(themeName(theme), 30)}: ${whole(size)}`);
    return [`${periodName(period.start)}: ${count(period.size, "photo")}`, ...lines].join("\n");
  };
  const svg = plot({
    width,
    height,
    marginLeft: 12,
    marginTop: 4,
    marginBottom: 26,
    x: { ...X_AXIS, type: "utc", domain, label: null, grid: true, ticks: width / 130 },
    y: { axis: null, domain: [-reach, reach] },
    marks: [
      Plot.areaY(bands.flatMap(withoutEmptyStretches), {
        x: "date",
        y1: "bottom",
        y2: "top",
        z: ({ theme }) => theme.theme,
        curve: "bump-x",
        fill: ({ theme }) => svgPaint(theme.branch),
        fillOpacity: ({ theme }) => opacity(theme.theme),
      }),
      Plot.ruleX(
        periods.filter(({ start }) => start === view.get("period")),
        { x: "date", strokeWidth: 2 },
      ),
      Plot.text(bandLabels(bands, width - 24, (height - 30) / (2 * reach), opacity), {
        ...HALO,
        x: "date",
        y: "middle",
        text: "text",
        fontWeight: 600,
      }),
      Plot.ruleX(periods, Plot.pointerX({ x: "date", strokeDasharray: "2 3" })),
      Plot.tip(
        periods,
        Plot.pointerX({ x: "date", title: breakdown, lineWidth: 30, lineHeight: 1.4 }),
      ),
    ],
  });
  const chosen = (x) =>
    choose(
      "period",
      d3.least(periods, ({ date }) => Math.abs(svg.scale("x").apply(date) - x)).start,
    );
  return [onClick(svg, chosen), themeLegend()];
}

/** Most themes are empty most of the time, and drawing that would only take longer. */
function withoutEmptyStretches(band) {
  return band.filter((cell, place) => cell.size || band[place - 1]?.size || band[place + 1]?.size);
}

/** Each band's name where it has most room, or else its letter, or else nothing. */
function bandLabels(bands, width, pixelsPerPhoto, opacity) {
  const toPixels = d3.scaleUtc(calendar().domain, [0, width]);
  const xs = calendar().points.map(({ date }) => toPixels(date));
  const roomiest = (band, text) => {
    const half = 3.5 * text.length + 2;
    let best = null;
    xs.forEach((x, place) => {
      const least = best?.room ?? 11 / pixelsPerPhoto;
      if (band[place].size <= least || x < half || x > width - half) return;
      const under = band.slice(d3.bisectCenter(xs, x - half), d3.bisectCenter(xs, x + half) + 1);
      const top = d3.min(under, (cell) => cell.top);
      const room = top - d3.max(under, (cell) => cell.bottom);
      if (room > least) best = { room, x, middle: top - room / 2, date: band[place].date };
    });
    return best && { ...best, text, y: best.middle * pixelsPerPhoto, width: 2 * half, height: 14 };
  };
  const labels = bands
    .filter(([{ theme }]) => opacity(theme.theme) === 1)
    .map((band) => {
      const { branch, label } = band[0].theme;
      return (
        (label && roomiest(band, `${letter(branch)} · ${shortened(label.split(", ")[0], 16)}`)) ||
        roomiest(band, letter(branch))
      );
    });
  return uncrowded(labels.filter((label) => label));
}

function themeLegend() {
  const entry = (theme) =>
    h(
      "li",
      chooser(
        ".plain",
        "theme",
        letter(theme.branch),
        "legend",
        themeBadge(theme),
        h("span", theme.label?.split(", ")[0]),
      ),
    );
  return h("ul.legend", [...themesAt(currentK()).values()].map(entry));
}
