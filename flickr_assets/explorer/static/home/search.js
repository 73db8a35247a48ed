// Search over precomputed scores. It gives the rows of the warehouse's search macros.
"use strict";

const MOST_WORDS = 50;
const words = new Map();
const shards = new Map();

/** Called by the scripts in tables/. */
function addWords(rows) {
  for (const [word, isInTopics, groupCount, scores, senses] of rows) {
    words.set(word, { word, isInTopics, groupCount, scores, senses });
  }
}

/** Orders text by code point, as the warehouse does. */
function compareText(a, b) {
  let place = 0;
  while (place < a.length && a[place] === b[place]) place++;
  return (a.codePointAt(place) ?? -1) - (b.codePointAt(place) ?? -1);
}

function loadShardOf(word) {
  const number = Math.max(0, d3.bisector(compareText).right(FIRST_WORDS, word) - 1);
  if (FIRST_WORDS.length && !shards.has(number)) {
    const src = `tables/words-${number}.js?${document.documentElement.dataset.version}`;
    const loading = new Promise((onload, onerror) =>
      document.head.append(h("script", { src, onload, onerror })),
    );
    loading.catch(() => shards.delete(number));
    shards.set(number, loading);
  }
  return shards.get(number);
}

/** The macro `clean_tag`, which lowers each letter by itself. */
function cleanTag(text) {
  const lowered = [...text.normalize("NFC")].map((letter) => [...letter.toLowerCase()][0]);
  return lowered.join("").replace(/[\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f\p{Z}]/gu, "");
}

const piecesOf = (text) =>
  text
    .split(/[\t\n\f\r\p{Z}]+/u)
    .map(cleanTag)
    .filter((piece) => piece);

/** The macro `search_terms`: neighbours that make a known word are joined. */
async function searchTerms(pieces) {
  const candidates = pieces.flatMap((_, start) =>
    d3
      .range(start, pieces.length)
      .map((stop) => ({ start, stop, word: pieces.slice(start, stop + 1).join("") })),
  );
  await Promise.all(candidates.map(({ word }) => loadShardOf(word)));
  const runs = candidates.filter(({ word, start, stop }) => words.has(word) || start === stop);
  const covers = (longer, run) =>
    longer !== run &&
    longer.start <= run.start &&
    longer.stop >= run.stop &&
    (words.get(longer.word).isInTopics || !words.has(run.word));
  return [
    ...new Set(
      runs.filter((run) => !runs.some((longer) => covers(longer, run))).map((run) => run.word),
    ),
  ];
}

/** The macro `search_groups`. Groups are listed by id, which also settles ties. */
function searchGroups(known) {
  const sums = d3.rollups(
    known.flatMap((term) => term.scores),
    (scores) => [1, 2, 3, 4].map((part) => d3.sum(scores, (score) => score[part])),
    ([place]) => place,
  );
  sums.sort(
    ([place, [points]], [otherPlace, [otherPoints]]) => otherPoints - points || place - otherPlace,
  );
  return sums.map(([place, [points, topic_points, tag_points, name_points]], above) => {
    const { group_id, name, _page } = tables.groups.rows[place];
    return {
      rank: above + 1,
      group_id,
      name,
      points,
      topic_points,
      tag_points,
      name_points,
      _page,
    };
  });
}

/** The macro `search_senses`. */
function searchSenses(known) {
  const terms = known.filter((term) => term.isInTopics);
  return d3
    .rollups(
      terms.flatMap((term) => term.senses),
      (senses) => d3.sum(senses, (sense) => sense[1]) / terms.length,
      ([topic]) => topic,
    )
    .filter(([, share]) => share >= 0.05)
    .sort((a, b) => b[1] - a[1] || a[0] - b[0])
    .slice(0, 4)
    .flatMap(([topic, share]) => {
      const [{ label }] = tables.topics.where({ topic }).rows;
      return tables.topic_experts
        .where({ topic })
        .rows.slice(0, 5)
        .map((expert) => ({ ...expert, label, share }));
    });
}

/** Loaded words that begin with this one or are spelled nearly like it, the nearest first. */
function nearWords(typed) {
  const slips = 1 + Math.floor(typed.length / 5);
  const near = [];
  for (const { word, groupCount } of words.values()) {
    const begins = word.startsWith(typed);
    if (!begins && Math.abs(word.length - typed.length) > slips) continue;
    const distance = editDistance(word, typed);
    if (begins || distance <= slips) near.push({ word, groupCount, distance });
  }
  return d3
    .sort(
      near,
      (found) => found.distance,
      (found) => -found.groupCount,
    )
    .slice(0, 5)
    .map(({ word }) => word);
}

/** Letters to add, drop, change or swap with their neighbour. */
function editDistance(a, b) {
  const costs = d3.range(a.length + 1).map((row) => d3.range(row, row + b.length + 1));
  for (let i = 1; i <= a.length; i++) {
    for (let j = 1; j <= b.length; j++) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const changed = costs[i - 1][j - 1] + (a[i - 1] !== b[j - 1]);
      costs[i][j] = Math.min(
        changed,
        costs[i - 1][j] + 1,
        costs[i][j - 1] + 1,
        isSwap ? costs[i - 2][j - 2] + 1 : Infinity,
      );
    }
  }
  return costs[a.length][b.length];
}

async function search(text) {
  const terms = await searchTerms(piecesOf(text));
  const known = terms.filter((word) => words.has(word)).map((word) => words.get(word));
  return { terms, groups: searchGroups(known), senses: searchSenses(known) };
}
