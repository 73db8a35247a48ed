// The photo-tag and photo-owner matrices, reordered by theme (Lin, figure 6).
"use strict";

function matrixFigure(table, title, noun) {
  return (
    table.rows.length > 0 &&
    figure({
      title,
      reading: `Rows are photos and columns are each theme's leading ${noun}, at the best K, ${theGroup().best_k}. Clear themes show as blocks along the diagonal.`,
      table,
      draw: drawMatrix,
    })
  );
}

function drawMatrix(cells, width) {
  const columnCounts = d3.rollup(
    cells,
    (same) => d3.max(same, (cell) => cell.rank),
    (cell) => cell.feature_theme,
  );
  const blocks = new Map();
  let [left, top] = [0, 0];
  for (const theme of themesAt(theGroup().best_k).values()) {
    const [right, bottom] = [left + (columnCounts.get(theme.theme) ?? 0), top + theme.photo_count];
    blocks.set(theme.theme, { theme, left, right, top, bottom });
    [left, top] = [right, bottom];
  }
  const placed = cells.map((cell) => {
    const [rows, columns] = [blocks.get(cell.theme), blocks.get(cell.feature_theme)];
    const y1 = rows.top + cell.band_start;
    const y2 = Math.min(rows.bottom, y1 + cell.band_size);
    const title = `${personName(cell)}: ${cell.photo_count} of ${count(y2 - y1, "photo")} in ${letter(rows.theme.branch)}`;
    return {
      branch: rows.theme.branch,
      x1: columns.left + cell.rank - 1,
      x2: columns.left + cell.rank,
      y1,
      y2,
      title,
      share: cell.photo_count / (y2 - y1),
    };
  });
  const all = [...blocks.values()];
  const height = Math.min(380, width);
  const [tall, wide] = [
    all.filter((block) => (block.bottom - block.top) / top > 11 / height),
    all.filter((block) => (block.right - block.left) / left > 11 / width),
  ];
  const paint = ({ theme }) => svgPaint(theme.branch);
  const label = { text: ({ theme }) => letter(theme.branch), fontWeight: 600, fontSize: 10 };
  const [strip, band] = [(8 * left) / width, (8 * top) / height];
  return plot({
    width,
    height,
    axis: null,
    marginLeft: 28,
    marginTop: 26,
    marginRight: 1,
    marginBottom: 1,
    x: { domain: [0, left] },
    y: { domain: [top, 0] },
    opacity: { type: "identity" },
    marks: [
      Plot.rect(all, {
        x1: "left",
        x2: "right",
        y1: "top",
        y2: "bottom",
        fill: ({ theme }) => colour(theme.branch),
        fillOpacity: 0.12,
      }),
      Plot.rect(placed, {
        x1: "x1",
        x2: "x2",
        y1: "y1",
        y2: "y2",
        fill: ({ branch }) => `color-mix(in srgb, ${colour(branch)} 80%, var(--ink))`,
        fillOpacity: ({ share }) => 0.08 + 0.92 * Math.sqrt(share),
        shapeRendering: "crispEdges",
      }),
      Plot.rect(all, { x1: -1.4 * strip, x2: -0.4 * strip, y1: "top", y2: "bottom", fill: paint }),
      Plot.rect(all, { x1: "left", x2: "right", y1: -1.4 * band, y2: -0.4 * band, fill: paint }),
      Plot.text(tall, { ...label, x: 0, y: (block) => (block.top + block.bottom) / 2, dx: -20 }),
      Plot.text(wide, { ...label, y: 0, x: (block) => (block.left + block.right) / 2, dy: -19 }),
      Plot.frame({ stroke: "var(--line)" }),
      Plot.tip(placed, Plot.pointer({ x1: "x1", x2: "x2", y1: "y1", y2: "y2", title: "title" })),
    ],
  });
}
