// A plot of rates. Its points have numbers, which a table beneath it names: names are too long to stand beside them.

const PLOT = { width: 380, height: 270, left: 46, right: 362, top: 20, bottom: 224 };
const COLOURS = 8;
const LABEL = { width: 18, height: 14 };

/** The nearest place around a point that covers no point and no other label, if there is one. */
function freePlace([x, y], taken) {
  for (let distance = 16; distance < PLOT.width; distance += 9) {
    for (let step = 0; step < 24; step++) {
      const angle = (Math.PI * ((step * 7) % 24)) / 12;
      const [across, down] = [x + distance * Math.cos(angle), y - distance * Math.sin(angle)];
      const isInside = across > PLOT.left + 6 && across < PLOT.width - 10 && down > 8 && down < PLOT.bottom - 6;
      const covers = ([a, b]) => Math.abs(a - across) < LABEL.width && Math.abs(b - down) < LABEL.height;
      if (isInside && !taken.some(covers)) return [across, down];
    }
  }
  return null;
}

function axes(x, y, top, acrossTitle, upTitle) {
  const text = (attributes, words) => element("text", { "text-anchor": "middle", ...attributes }, words);
  return [
    [0, 0.25, 0.5, 0.75, 1].map((step) => [
      element("line", { class: "grid", x1: x(0), x2: x(1), y1: y(step * top), y2: y(step * top) }),
      text({ x: x(0) - 10, y: y(step * top) + 4, "text-anchor": "end" }, String(Math.round(100 * step * top))),
      text({ x: x(step), y: PLOT.bottom + 20 }, String(100 * step)),
    ]),
    text({ x: x(0.5), y: PLOT.height - 6 }, acrossTitle),
    text({ transform: `translate(11 ${y(top / 2)}) rotate(-90)` }, upTitle),
  ];
}

/** A point has a `run`, the rates `across` and `up`, the `cells` of its row in the table, and perhaps a `line`. */
function plot({ title, group, about, points, header, acrossTitle, upTitle }) {
  const highest = Math.max(...points.flatMap((point) => [point.up, ...(point.line ?? []).map(([, up]) => up)]));
  const top = [0.04, 0.08, 0.2, 0.4, 0.6, 0.8].find((rate) => rate >= highest) ?? 1;
  const x = (rate) => PLOT.left + (PLOT.right - PLOT.left) * rate;
  const y = (rate) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * rate) / top;
  // A colour is a model's; where there is but one model, it is a run's.
  const models = distinct(points.map((point) => point.run.model));
  const colour = (point) =>
    `series-${(models.length > 1 ? models.indexOf(point.run.model) : points.indexOf(point)) % COLOURS}`;
  const taken = points.map((point) => [x(point.across), y(point.up)]);
  const marks = points.map((point, index) => {
    const [cx, cy] = taken[index];
    const place = freePlace([cx, cy], taken);
    if (place) taken.push(place);
    const line = point.line?.map(([across, up]) => `${x(across)},${y(up)}`).join(" ");
    return [
      element(
        "g",
        { class: colour(point) },
        line && element("polyline", { points: line }),
        place && element("line", { x1: cx, y1: cy, x2: place[0], y2: place[1] }),
        element("circle", { cx, cy, r: 4.5 }, element("title", {}, point.run.name)),
      ),
      place &&
        element("text", { class: "label", x: place[0], y: place[1] + 4, "text-anchor": "middle" }, `${index + 1}`),
    ];
  });
  const picture = element(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${title}, as in the table below` },
    axes(x, y, top, acrossTitle, upTitle),
    marks.map(([mark]) => mark),
    marks.map(([, label]) => label),
  );
  const rows = points.map((point, index) => [
    [swatch(colour(point)), element("b", {}, `${index + 1} `), point.run.name],
    ...point.cells,
  ]);
  return element(
    "figure",
    {},
    element("h3", {}, title, " ", small(group.name)),
    note(about),
    measuresNote(runsOf(group)),
    picture,
    table(["run", ...header], rows),
  );
}
