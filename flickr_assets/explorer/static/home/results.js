// The search box, and what it finds.
"use strict";

const SHOWN_GROUPS = 10;
const POINTS = [
  ["topic_points", "var(--mark)", "by topics"],
  ["tag_points", "var(--faint-mark)", "by tags"],
  ["name_points", "var(--ink)", "by name"],
];

function searchSection() {
  const input = h("input", {
    type: "search",
    "aria-label": "Search groups by topic",
    placeholder: "Find groups by what is in them",
    maxlength: 1000,
    oninput: () => view.set({ q: input.value }, { isPassing: true }),
  });
  const results = h("div.results", { "aria-live": "polite" });
  view.watch(["q"], async () => {
    const text = view.get("q") ?? "";
    if (input.value !== text) input.value = text;
    const content = await resultsFor(text);
    // A later query may have overtaken this one while its words loaded.
    if (text === (view.get("q") ?? "")) fill(results, content).dataset.query = text;
  });
  const examples = [...new Set(tables.topics.rows.map(({ label }) => label.split(", ")[0]))].slice(
    0,
    6,
  );
  const tries = examples.length > 0 && h("p.tries", "Try", examples.map(wordButton));
  return h("search", input, tries, results);
}

const wordButton = (word) => button(".chip", { onclick: () => view.set({ q: word }) }, word);

async function resultsFor(text) {
  if (!text.trim()) return null;
  if (piecesOf(text).length > MOST_WORDS)
    return note(`A search takes at most ${MOST_WORDS} words. Give fewer.`);
  const found = await search(text).catch(() => null);
  if (!found) return note("The words could not be loaded. Reload the page to search.");
  if (!found.terms.length)
    return note("Only punctuation was given, and tags have none. Search for a word.");
  const unknown = found.terms
    .filter((word) => !words.has(word))
    .map((word) => {
      const near = nearWords(word);
      const advice = near.length > 0 && ["Did you mean", near.map(wordButton)];
      return h("p.note.tries", `No group has ${word} as a tag or in its name. `, advice);
    });
  const known = found.terms.filter((word) => words.has(word));
  if (!known.length) return unknown;
  return [unknown, h("div.pair", ranking(text, known, found.groups), senses(text, found.senses))];
}

/** A panel over the rows of a search macro. */
function resultPanel(title, reading, call, columns, rows, content) {
  const sqlText = `select ${columns}\nfrom ${call}`;
  const source = { name: call.split("(")[0], csv: csvOf(columns.split(", "), rows), sql: sqlText };
  const [tools, sql, refresh] = sourceOf(
    () => source,
    () => title,
  );
  refresh();
  const caption = h("figcaption", h("div.title", h("h2", title), tools), h("p.reading", reading));
  return h("figure.panel", caption, sql, content);
}

function ranking(text, known, groups) {
  const shown = groups.slice(0, SHOWN_GROUPS);
  const parts = (row) =>
    POINTS.map(([part, paint]) =>
      h("span", { "--share": row[part] / shown[0].points, "--paint": paint }),
    );
  const item = (row) =>
    h(
      "li",
      h("span.bar-label", groupLink(row)),
      h("span.meter", parts(row)),
      h("span.bar-text", whole(row.points)),
    );
  return resultPanel(
    `Groups for ${known.join(", ")}`,
    `A longer bar is a better match, so a specialist comes above a catch-all.${groups.length > shown.length ? ` The CSV lists all ${groups.length}.` : ""}`,
    `search_groups(${literal(text)})`,
    "rank, group_id, name, points, topic_points, tag_points, name_points",
    groups,
    [h("ol.bars.ranking", shown.map(item)), legend(...POINTS.map((part) => part.slice(1)))],
  );
}

function senses(text, rows) {
  if (!rows.length)
    return note("No senses: rare tags, tags with digits and stop tags are left out of topics.");
  const sense = ([topic, experts]) =>
    h(
      "li",
      h(
        "p.sense",
        topicLink(topic, experts[0].label),
        h("span.quiet", `${percent(experts[0].share)} of the query`),
      ),
      h(
        "ol.experts",
        experts.map((row) => h("li", groupLink(row), h("span.quiet", percent(row.probability)))),
      ),
    );
  return resultPanel(
    "Senses",
    "The topics that the query belongs to, each with its expert groups and how much of them it is.",
    `search_senses(${literal(text)})`,
    "topic, label, share, rank, group_id, name, probability",
    rows,
    h("ol.senses", d3.groups(rows, (row) => row.topic).map(sense)),
  );
}
