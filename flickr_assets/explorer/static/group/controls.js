// The control for K, and the fields that choose a tag, a person or a period.
"use strict";

function toolbar() {
  const ks = allKs();
  const slider = h("input", {
    type: "range",
    min: ks[0],
    max: ks.at(-1),
    "aria-label": "Number of themes",
    oninput: () => setK(slider.valueAsNumber, { isPassing: true }),
  });
  const step = (label, sign, by) =>
    button(".button.step", { "aria-label": label, onclick: () => setK(currentK() + by) }, sign);
  const best = button(
    ".button",
    { onclick: () => setK(theGroup().best_k) },
    `Best: ${theGroup().best_k}`,
  );
  view.watch(["k"], () => {
    slider.value = currentK();
    best.setAttribute("aria-pressed", currentK() === theGroup().best_k);
  });
  const status = live("p.status", ["k", ...CHOICES], () =>
    highlight() ? highlightStatus(highlight()) : splitStatus(),
  );
  status.setAttribute("aria-live", "polite");
  const amount = live("strong.k", ["k"], () => count(currentK(), "theme"));
  return h(
    "div.toolbar",
    h(
      "div.k-control",
      amount,
      step("Fewer themes", "−", -1),
      slider,
      step("More themes", "+", 1),
      best,
    ),
    status,
  );
}

function splitStatus() {
  const split = splitAt(currentK());
  if (!split) return h("span.quiet", "The broadest view of the group.");
  const named = (theme) =>
    h("span.named", themeBadge(theme), h("span", theme.label?.split(", ")[0]));
  return [named(split.child), h("span.quiet", "splits off from"), named(split.parent)];
}

function highlightStatus({ name, lit, open }) {
  const themes = [...themesAt(currentK()).values()].filter((theme) => lit.has(theme.theme));
  const clear = button(
    ".chip.chosen",
    { "aria-label": `Clear ${name}`, onclick: () => choose("theme", null) },
    h("span", name),
    "×",
  );
  if (open) return clear;
  return [
    clear,
    h("span.quiet", themes.length ? "lights up" : "is not prominent in any theme"),
    themes.map(themeBadge),
  ];
}

function pickers() {
  const tags = d3.sort(new Set(tables.leading_tags.rows.map((row) => row.feature)));
  const owners = d3.groupSort(
    tables.leading_owners.rows,
    (rows) => -d3.max(rows, (row) => row.photo_count ?? 0),
    (row) => row.feature,
  );
  const names = new Map(tables.leading_owners.rows.map((row) => [row.feature, personName(row)]));
  const starts = d3.sort(new Set(tables.timelines.rows.map((row) => row.starts_at)));
  const picker = (kind, label, values, nameOf) => {
    const options = values.map((value) => h("option", { value }, nameOf(value)));
    const select = h(
      "select",
      { onchange: () => choose(kind, select.value) },
      h("option", { value: "" }, "Any"),
      options,
    );
    view.watch([kind], () => (select.value = view.get(kind) ?? ""));
    return values.length > 0 && h("label.field", h("span", label), select);
  };
  return h(
    "div.controls.pickers",
    { role: "group", "aria-label": "Light up the themes of" },
    picker("tag", "Tag", tags, (tag) => tag),
    picker("person", "Person", owners, (id) => names.get(id)),
    picker("period", "Period", starts, periodName),
  );
}
