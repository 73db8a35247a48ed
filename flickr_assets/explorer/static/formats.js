// Numbers and dates in words. Times are UTC, as in the warehouse.
"use strict";

const whole = d3.format(",d");
const UNKNOWN = "–";

function count(amount, one, many = `${one}s`) {
  return `${whole(amount)} ${amount === 1 ? one : many}`;
}

const people = (amount) => count(amount, "person", "people");

/** Never rounds something to nothing, or a part to the whole. */
function percent(share) {
  if (share == null) return UNKNOWN;
  if (share > 0 && share < 0.01) return "<1%";
  return `${share < 1 ? Math.min(99, Math.round(100 * share)) : 100}%`;
}

const decimal = (amount, places = 1) =>
  amount == null ? UNKNOWN : d3.format(`,.${places}~f`)(amount);
const fixed = (amount, places) => (amount == null ? UNKNOWN : amount.toFixed(places));
const toDate = (text) => new Date(text.length > 10 ? `${text.replace(" ", "T")}Z` : text);
const dated = (pattern) => (text) => d3.utcFormat(pattern)(toDate(text));
const day = dated("%-d %b %Y");
const month = dated("%b %Y");

function span(from, until) {
  return from === until ? from : `${from} – ${until}`;
}

const listed = (words) => new Intl.ListFormat("en-GB").format(words);
