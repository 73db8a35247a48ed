// The table of groups: sortable, filterable, and a page at a time however many there are.
"use strict";

const PAGE_ROWS = 50;
const LISTING = ["filter", "show", "sort", "order", "page"];
const byName = new Intl.Collator("en", { numeric: true }).compare;

const COLUMNS = {
  name: { title: "Group", key: (group) => group.name || group.group_id, isText: true },
  photos: { title: "Photos", key: (group) => group.photo_count },
  people: { title: "People", key: (group) => group.owner_count },
  complete: { title: "Complete", key: (group) => group.completeness },
  fresh: { title: "Freshness", key: (group) => group.crawled_on ?? group.last_month },
  topics: { title: "Main topics", key: (group) => group._topics[0]?.label, isText: true },
};

function listingSection() {
  const groups = tables.groups.rows;
  const topics = d3.group(tables.main_topics.rows, (row) => row.group_id);
  for (const group of groups) group._topics = topics.get(group.group_id) ?? [];
  const analysed = groups.filter((group) => group.is_partition).length;
  const kinds = [
    ["analysed", `Analysed (${whole(analysed)})`],
    ["all", `All (${whole(groups.length)})`],
  ];
  const isMixed = analysed > 0 && analysed < groups.length;

  const input = h("input", {
    type: "search",
    placeholder: "Name, id or topic",
    oninput: () => view.set({ filter: input.value, page: null }, { isPassing: true }),
  });
  view.watch(["filter"], () => (input.value = view.get("filter") ?? ""));
  const controls = h(
    "div.controls",
    h("label.field", h("span", "Filter"), input),
    isMixed && choice("show", "Show", kinds),
  );
  const listing = figure({
    title: "Size, completeness and topics",
    reading:
      "Complete is how much of the pool that Flickr reports is held here." +
      (analysed < groups.length
        ? " A group met only through people's photos is not analysed, and has no page."
        : ""),
    table: tables.groups,
    watch: LISTING,
    draw: (rows) =>
      listingPage(
        isMixed && view.get("show") !== "all" ? rows.filter((group) => group.is_partition) : rows,
      ),
  });
  return h("section", h("div.section-head", h("h2", "Groups"), controls), listing);
}

function sorting() {
  const name = view.among("sort", ["photos", ...Object.keys(COLUMNS)]);
  const orders = COLUMNS[name].isText ? ["ascending", "descending"] : ["descending", "ascending"];
  return { name, order: view.among("order", orders), orders };
}

function sorted(groups) {
  const { name, order } = sorting();
  const { key, isText } = COLUMNS[name];
  const [compare, sign] = [isText ? byName : d3.ascending, order === "ascending" ? 1 : -1];
  const known = groups
    .filter((group) => key(group) != null)
    .sort((a, b) => sign * compare(key(a), key(b)));
  return known.concat(groups.filter((group) => key(group) == null));
}

function filterText(group) {
  const labels = () => group._topics.map(({ label }) => label);
  return (group._text ??= [group.name, group.group_id, ...labels()].join("\n").toLowerCase());
}

function listingPage(all) {
  const wanted = (view.get("filter") ?? "").toLowerCase().match(/\S+/g) ?? [];
  const groups = sorted(
    all.filter((group) => wanted.every((word) => filterText(group).includes(word))),
  );
  if (!groups.length)
    return note(
      all.length
        ? "No group matches the filter."
        : "There are no groups yet. Add some with `flickr-assets import` or `add`.",
    );
  const pages = Math.ceil(groups.length / PAGE_ROWS);
  const number = Math.min(pages, Math.max(1, parseInt(view.get("page")) || 1));
  const start = (number - 1) * PAGE_ROWS;
  const shown = groups.slice(start, start + PAGE_ROWS);
  const most = d3.max(groups, (group) => group.photo_count);
  const turn = (label, to) =>
    button(
      ".button",
      {
        "data-key": label,
        "aria-disabled": to < 1 || to > pages,
        onclick: () => to >= 1 && to <= pages && view.set({ page: to }),
      },
      label,
    );
  return [
    h(
      "table.groups",
      h("thead", h("tr", Object.keys(COLUMNS).map(columnHead))),
      h(
        "tbody",
        shown.map((group) => groupRow(group, most)),
      ),
    ),
    pages > 1 &&
      h(
        "p.pager",
        turn("Previous", number - 1),
        `${whole(start + 1)}–${whole(start + shown.length)} of ${whole(groups.length)}`,
        turn("Next", number + 1),
      ),
  ];
}

function columnHead(name) {
  const { name: current, order, orders } = sorting();
  const next = name === current ? orders.find((other) => other !== order) : null;
  const onclick = () => view.set({ sort: name, order: next, page: null });
  const sorter = button("", { "data-key": `sort ${name}`, onclick }, COLUMNS[name].title);
  return h(`th.${name}`, { scope: "col", "aria-sort": name === current ? order : null }, sorter);
}

function groupRow(group, most) {
  const themes = group.best_k ? count(group.best_k, "theme") : "No themes";
  const cell = (name, ...content) =>
    h(
      `td.${name}`,
      {
        "data-title": COLUMNS[name].title,
        "data-unknown": COLUMNS[name].key(group) == null || null,
      },
      content,
    );
  const topic = (row) =>
    h("li", topicLink(row.topic, row.label), h("span.quiet", percent(row.probability)));
  const latest = group.last_month && `Latest photo ${month(group.last_month)}`;
  return h(
    "tr",
    h(
      "th.name",
      { scope: "row" },
      groupLink(group),
      h("small", group.is_partition ? themes : "Not analysed"),
    ),
    cell("photos", whole(group.photo_count), meter(group.photo_count / most)),
    cell("people", whole(group.owner_count)),
    cell("complete", percent(group.completeness)),
    cell(
      "fresh",
      group.crawled_on
        ? [`Crawled ${day(group.crawled_on)}`, h("small", latest)]
        : latest || UNKNOWN,
    ),
    cell("topics", group._topics.length ? h("ul", group._topics.map(topic)) : UNKNOWN),
  );
}
