// When charts are drawn: those on screen at once, and the others when the reader pauses.
"use strict";

const PAUSE_MS = 150;

/** By a chart's element: its `redraw(width)`, and the width that it was last drawn at. */
const drawings = new Map();
const waiting = new Set();
let pause;
let clickedAt;

function requestDrawing(body) {
  const { top, bottom } = body.getBoundingClientRect();
  const isInUse = (top < innerHeight && bottom > 0) || body.contains(document.activeElement);
  if (isInUse) drawNow(body);
  else waiting.add(body);
  drawWaitingAfter(PAUSE_MS);
}

function drawNow(body) {
  const drawing = drawings.get(body);
  const { top, bottom } = body.getBoundingClientRect();
  const isAbove = drawing.width && top < 0 && bottom < (clickedAt ?? innerHeight / 2);
  waiting.delete(body);
  drawing.width = body.clientWidth;
  drawing.redraw(drawing.width);
  // What the reader is looking at stays put when a chart above it changes height.
  if (isAbove) scrollBy(0, body.getBoundingClientRect().bottom - bottom);
}

/** One chart at a time, so that the reader's next move need not wait for them all. */
function drawWaitingAfter(delay) {
  const [next] = waiting;
  document.querySelector("main").toggleAttribute("data-drawn", !next);
  clearTimeout(pause);
  if (next) pause = setTimeout(() => (drawNow(next), drawWaitingAfter(0)), delay);
}

function drawResized() {
  for (const body of document.querySelectorAll(".chart")) {
    if (drawings.get(body).width !== body.clientWidth) requestDrawing(body);
  }
  drawWaitingAfter(PAUSE_MS);
}

addEventListener("resize", drawResized);
addEventListener(
  "pointerdown",
  (event) => (clickedAt = event.target.closest(".chart") && event.clientY),
  true,
);
