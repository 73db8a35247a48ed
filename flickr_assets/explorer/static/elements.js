// Builds elements. Text only ever becomes a text node, so users' words cannot become markup.
"use strict";

/** `h("a.link", {href}, "text", child)`. Absent attributes and children are left out. */
function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content policy forbids style attributes, but not properties.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, content);
}

function fill(element, ...content) {
  element.replaceChildren(...content.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function button(selector, attributes, ...content) {
  return h(`button${selector}`, { type: "button", ...attributes }, content);
}

function section(title, ...content) {
  return h("section", h("h2", title), content);
}

/** Says what is missing, or what to bear in mind. Words between backticks are a command. */
function note(text) {
  return h(
    "p.note",
    text.split("`").map((part, place) => (place % 2 ? h("code", part) : part)),
  );
}

/** Headline figures, from [value, label] pairs. */
function facts(...pairs) {
  const shown = pairs.filter((pair) => pair);
  return h(
    "dl.facts",
    shown.map(([value, label]) => h("div", h("dt", label), h("dd", value))),
  );
}

/** A group's name, linked if the group has a page. */
function groupLink(row) {
  const name = row.name || (row.other_group_id ?? row.group_id);
  return row._page ? h("a", { href: row._page }, name) : h("span", name);
}

/** Rows of {label, value, text, fill}, with bars on one scale. */
function bars(rows, most = d3.max(rows, (row) => row.value)) {
  const item = ({ label, value, text, fill }) =>
    h("li", h("span.bar-label", label), meter(value / most, fill), h("span.bar-text", text));
  return h("ol.bars", rows.map(item));
}

function meter(share, paint) {
  return h("span.meter", h("span", { "--share": share || 0, "--paint": paint }));
}

/** A table with two columns, here and in the paper, under each of `pairs`. It scrolls by itself. */
function besidePaper(label, leading, pairs, body) {
  const heading = (attributes) => (text) => h("th", { scope: "col", ...attributes }, text);
  const head = [
    h(
      "tr",
      leading.map(heading({ rowspan: 2 })),
      pairs.map(heading({ colspan: 2, scope: "colgroup" })),
    ),
    h(
      "tr",
      pairs.map(() => ["Here", "Paper"].map(heading())),
    ),
  ];
  const table = h("table.numbers", h("thead", head), h("tbody", body));
  return h("div.scrolls", { tabindex: 0, role: "group", "aria-label": label }, table);
}
