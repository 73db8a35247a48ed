// The group's themes at each K, and which of them the reader's choice lights up.
"use strict";

const CHOICES = ["tag", "person", "period", "theme"];
// A theme with less of a period's photos than this is not that period's theme.
const LEAST_SHARE = 0.1;
// K is the number of themes, so no theme is called K.
const LETTERS = "ABCDEFGHIJLMNOPQRSTUVWXYZ";
const PERIODS = {
  hour: [d3.utcHour, dated("%-d %b %Y, %H:00")],
  day: [d3.utcDay, day],
  week: [d3.utcMonday, dated("Week of %-d %b %Y")],
  month: [d3.utcMonth, month],
  quarter: [d3.utcMonth.every(3), dated("Q%q %Y")],
  year: [d3.utcYear, dated("%Y")],
};
const CLOCKS = { uploaded: "upload date", added: "date added to the pool", taken: "date taken" };

const theGroup = () => tables.group.rows[0];
let knownKs;
const allKs = () => (knownKs ??= [...new Set(tables.themes.rows.map((theme) => theme.k))]);
const currentK = () => view.among("k", [theGroup().best_k, ...allKs()]);
const setK = (k, options) =>
  allKs().includes(k) && view.set({ k: k === theGroup().best_k ? null : k }, options);
const atK = (table) => () => tables[table].where({ k: currentK() });

/** A theme's letter and colour follow its branch, so it keeps both as K changes. */
const letter = (branch) =>
  LETTERS[branch % LETTERS.length] + (Math.floor(branch / LETTERS.length) || "");
const themeLabel = (theme) =>
  theme.label ?? (theme.photo_count ? "Unlabelled" : "No photos of its own");
const themeName = (theme) => `${letter(theme.branch)} · ${themeLabel(theme)}`;
const themeBadge = (theme) => badge(theme.branch, letter(theme.branch));

const themesByK = new Map();

/** The themes at a K, by their number in the warehouse. */
function themesAt(k) {
  if (!themesByK.has(k))
    themesByK.set(
      k,
      d3.index(tables.themes.where({ k }).rows, (theme) => theme.theme),
    );
  return themesByK.get(k);
}

/** The theme that is new at a K, and what is left of the one that held most of its photos. */
function splitAt(k) {
  const onBranch = (branch) => [...themesAt(k).values()].find((theme) => theme.branch === branch);
  const child = onBranch(k - 1);
  const parent = child && onBranch(themesAt(k - 1).get(child.parent_theme)?.branch);
  return parent && { child, parent };
}

/** A K's themes with each beside the one that it split from, an order that holds at every K. */
function inFamilyOrder(k) {
  const branches = [];
  for (const each of allKs().filter((other) => other <= k)) {
    const split = splitAt(each);
    if (split) branches.splice(branches.indexOf(split.parent.branch) + 1, 0, split.child.branch);
    for (const { branch } of themesAt(each).values())
      if (!branches.includes(branch)) branches.push(branch);
  }
  return d3.sort(themesAt(k).values(), (theme) => branches.indexOf(theme.branch));
}

const personName = (row) => row.name || row.user_name || (row.feature ?? row.user_id);
const periodName = (start) => PERIODS[tables.timelines.rows[0].period][1](start);

/** Choose one tag, person, period or theme. Choosing it again lets go of it. */
function choose(kind, value) {
  const none = Object.fromEntries(CHOICES.map((name) => [name, null]));
  view.set({ ...none, [kind]: view.get(kind) === value ? null : value });
  // An opened card takes a row of its own, which may be below where it was.
  document.activeElement.closest("[data-state=open]")?.scrollIntoView({ block: "nearest" });
}

function chooser(selector, kind, value, place, ...content) {
  const state = {
    "aria-pressed": view.get(kind) === value,
    "data-key": `${place} ${kind} ${value}`,
  };
  return button(selector, { ...state, onclick: () => choose(kind, value) }, content);
}

/** What is chosen, as {name, lit}: `lit` says for each theme that it lights up how much it holds. */
function highlight() {
  const k = currentK();
  const [tag, person, period, theme] = CHOICES.map((name) => view.get(name));
  const leading = (table, feature, name, ofPhotos) => {
    const amount = (row) =>
      row.photo_count
        ? `${count(row.photo_count, "photo")} ${ofPhotos} ${name}`
        : `About ${percent(row.membership)} of the photos ${ofPhotos} ${name}`;
    return {
      name,
      lit: new Map(table.where({ k, feature }).rows.map((row) => [row.theme, amount(row)])),
    };
  };
  if (tag) return leading(tables.leading_tags, tag, tag, "tagged");
  if (person) {
    const known =
      tables.leading_owners.where({ feature: person }).rows[0] ??
      tables.contributors.where({ user_id: person }).rows[0];
    return leading(tables.leading_owners, person, known ? personName(known) : person, "by");
  }
  const dated = tables.timelines.where({ k, starts_at: period }).rows;
  if (dated.length) {
    const sizes = dated.map((row) => row.photo_count);
    const least = Math.min(LEAST_SHARE * d3.sum(sizes), d3.max(sizes));
    const amount = (row) =>
      `${periodName(period)}: ${whole(row.photo_count)} of ${count(d3.sum(sizes), "photo")}`;
    return {
      name: periodName(period),
      lit: new Map(
        dated.filter((row) => row.photo_count >= least).map((row) => [row.theme, amount(row)]),
      ),
    };
  }
  const chosen = [...themesAt(k).values()].find(({ branch }) => letter(branch) === theme);
  return chosen && { name: themeName(chosen), lit: new Map([[chosen.theme, null]]), open: chosen };
}

/** A theme's opacity in a chart: those that are not lit step back. */
function emphasis() {
  const lit = highlight()?.lit;
  return (theme) => (!lit || lit.has(theme) ? 1 : 0.18);
}
