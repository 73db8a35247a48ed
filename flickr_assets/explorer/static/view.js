// What the reader has chosen. It lives in the URL's fragment, so every view has an address.
"use strict";

const view = {
  values: new URLSearchParams(location.hash.slice(1)),
  watchers: [],

  get(name) {
    return this.values.get(name);
  },

  /** The chosen one of some values, or else the first. */
  among(name, values) {
    return values.find((value) => String(value) === this.get(name)) ?? values[0];
  },

  /** `isPassing` is for typing and dragging, whose steps are not worth a place in the history. */
  set(changes, { isPassing = false } = {}) {
    const values = new URLSearchParams(this.values);
    for (const [name, value] of Object.entries(changes)) {
      if (value == null || value === "") values.delete(name);
      else values.set(name, value);
    }
    if (`${values}` === `${this.values}`) return;
    this.show(values);
    const address = `${values}` ? `#${values}` : location.pathname + location.search;
    history[isPassing ? "replaceState" : "pushState"](null, "", address);
  },

  /** Call `update` now, and whenever one of the names changes. */
  watch(names, update) {
    this.watchers.push({ names, update });
    update();
  },

  show(values) {
    const earlier = this.values;
    this.values = values;
    const focused = document.activeElement;
    for (const { names, update } of this.watchers) {
      if (names.some((name) => earlier.get(name) !== values.get(name))) update();
    }
    // The keyboard keeps its place on a control that was drawn anew.
    if (focused && !focused.isConnected) {
      const key = CSS.escape(focused.dataset.key);
      document.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
    }
  },
};

addEventListener("popstate", () => view.show(new URLSearchParams(location.hash.slice(1))));

/** An element whose content follows some of the view's names. */
function live(selector, names, content) {
  const element = h(selector);
  view.watch(names, () => fill(element, content()));
  return element;
}

/** Buttons that choose one of some [value, label] pairs. The first is the default. */
function choice(name, label, options) {
  const values = options.map(([value]) => value);
  const option = ([value, text]) => {
    const element = button("", { onclick: () => view.set({ [name]: value }) }, text);
    view.watch([name], () =>
      element.setAttribute("aria-pressed", value === view.among(name, values)),
    );
    return element;
  };
  const buttons = h("div.segments", { role: "group", "aria-label": label }, options.map(option));
  return h("div.field", h("span", label), buttons);
}

/** Builds the page once its tables have loaded. */
function page(content) {
  addEventListener("DOMContentLoaded", () => {
    const main = document.querySelector("main");
    fill(main, content(main.querySelector("h1")), hatching());
    drawResized();
  });
}
