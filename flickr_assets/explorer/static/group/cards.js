// A card for each theme. With many themes the cards say less, and an opened one says everything.
"use strict";

const OPEN_PHOTOS = 6;

function cardsFigure() {
  const { best_k } = theGroup();
  const cards = figure({
    title: "Each theme",
    reading: () =>
      "Open a theme by its title. Choose a tag, person or period to light up its themes. A person's disc grows with their photos. " +
      (currentK() === best_k
        ? "Stability is how much of a theme survives a refit."
        : `Stability is measured at the best K, ${best_k}.`),
    table: atK("themes"),
    controls: pickers(),
    watch: ["k", ...CHOICES],
    draw: drawCards,
  });
  cards.className = "bare";
  return cards;
}

function drawCards(themes) {
  const chosen = highlight();
  const byTheme = (table) => d3.group(atK(table)().rows, (row) => row.theme);
  const [photos, tags, owners] = ["typical_photos", "leading_tags", "leading_owners"].map(byTheme);
  const isPictured = tables.typical_photos.rows.some(hasPicture);
  const isOverTime = tables.timelines.rows.length > 0 && calendar().periods.length > 1;
  const sizesOf = isOverTime && series(atK("timelines")().rows);
  const mostByOne = d3.max([...owners.values()].flat(), (row) => row.photo_count);
  const allowances = photoAllowances(themes, chosen?.open);
  const split = view.get("k") && !chosen ? splitAt(currentK()) : null;

  const card = (theme) => {
    const isOpen = theme === chosen?.open;
    const [tagCount, ownerCount] = isOpen ? [8, 8] : themes.length > 12 ? [3, 2] : [4, 3];
    const first = (rows, most) =>
      (rows.get(theme.theme) ?? []).filter((row) => row.rank && row.rank <= most);
    const typical = d3.sort(photos.get(theme.theme) ?? [], (row) => !hasPicture(row));
    const attributes = {
      "data-state": isOpen ? "open" : chosen && (chosen.lit.has(theme.theme) ? "lit" : "unlit"),
      "data-theme": letter(theme.branch),
      "--paint": cssPaint(theme.branch),
      "--colour": colour(theme.branch),
    };
    return h(
      "article.card",
      attributes,
      cardHead(theme, chosen?.lit.get(theme.theme)),
      theme === split?.child && h("p.new", `Split from ${letter(split.parent.branch)}`),
      photoList(typical.slice(0, allowances.get(theme)), "typical", isPictured) || h("div"),
      tagChips(first(tags, tagCount)) || h("div"),
      personDiscs(first(owners, ownerCount), mostByOne) || h("div"),
      h(
        "div",
        sizesOf && timeline(theme, sizesOf(theme)),
        h("p.vitals", activeSpan(theme), stability(theme)),
      ),
    );
  };
  // Four to a row, unless three leave fewer gaps.
  const isNarrow = themes.length > 3 && ![5, 6, 9].includes(themes.length);
  return h(isNarrow ? "div.cards.narrow" : "div.cards", themes.map(card));
}

/** What a lit theme holds of the reader's choice takes the place of its size, so nothing moves. */
function cardHead(theme, held) {
  const total = d3.sum(themesAt(theme.k).values(), (other) => other.photo_count);
  const owners = theme.owner_count > 0 ? ` · ${people(theme.owner_count)}` : "";
  const size = `${count(theme.photo_count, "photo")} (${percent(theme.photo_count / total)})${owners}`;
  const name = [themeBadge(theme), h("span", themeLabel(theme))];
  const title = h("h4", chooser(".plain", "theme", letter(theme.branch), "card", name));
  return h("div", title, held ? h("p.flag", { title: held }, held) : h("p.quiet", size));
}

/** Shares the page's photos out among the cards, after those that lie off every theme. */
function photoAllowances(themes, open) {
  const others = themes.filter((theme) => theme !== open);
  let spare = MOST_PHOTOS - tables.off_theme_photos.rows.length - (open ? OPEN_PHOTOS : 0);
  const each = [3, 2].find((amount) => amount * others.length <= spare) ?? 1;
  const allowance = () => ((spare -= each) >= 0 ? each : 0);
  return new Map(themes.map((theme) => [theme, theme === open ? OPEN_PHOTOS : allowance()]));
}

function tagChips(rows) {
  const chip = (row) => h("li", chooser(".chip", "tag", row.feature, row.theme, row.feature));
  return rows.length > 0 && h("ul.chips", { "aria-label": "Tags" }, rows.map(chip));
}

function personDiscs(rows, most) {
  const person = (row) => {
    const disc = h("span.disc", { "--size": Math.sqrt(row.photo_count / most) });
    return h(
      "li",
      chooser(
        ".plain",
        "person",
        row.feature,
        row.theme,
        disc,
        h("span.person", personName(row)),
        h("span.quiet", whole(row.photo_count)),
      ),
    );
  };
  return (
    rows.length > 0 &&
    h("ul.discs", { "aria-label": "People, with their photos" }, rows.map(person))
  );
}

/** On the stream chart's time axis, and as high as the theme's own busiest period. */
function timeline(theme, sizes) {
  const { points, domain } = calendar();
  const [x, y] = [d3.scaleUtc(domain, [0, 300]), d3.scaleLinear([0, d3.max(sizes) || 1], [29, 1])];
  const area = d3
    .area((_, place) => x(points[place].date), 30, y)
    .curve(d3.curveBumpX)
    .digits(1);
  const svg = d3
    .create("svg")
    .attr("class", "timeline")
    .attr("viewBox", "0 0 300 30")
    .attr("preserveAspectRatio", "none")
    .attr("aria-hidden", true);
  svg.append("path").attr("d", area(sizes)).attr("fill", colour(theme.branch));
  return svg.node();
}

function activeSpan({ active_from, active_until }) {
  return (
    active_from &&
    h(
      "span",
      { title: "Four fifths of its photos are from this time" },
      span(month(active_from), month(active_until)),
    )
  );
}

function stability(theme) {
  return (
    theme.stability != null &&
    h(
      "span.stability",
      `Stability ${percent(theme.stability)}`,
      meter(theme.stability, "var(--quiet)"),
    )
  );
}
