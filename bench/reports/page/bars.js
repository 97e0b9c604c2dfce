// A bar of each run's verdicts, with their shares written beside it.

const VERDICTS = ["correct", "inaccurate", "hallucinated", "unchecked"];

function barRow(run) {
  const tagged = counts.within([["run", run.key]]);
  const countOf = (verdict) => tagged("verdict", verdict);
  const link = (verdict, text, attributes) =>
    answersLink({ run: run.key, verdict }, text, {
      title: `${verdict}: ${whole(countOf(verdict))} of ${whole(run.n)}`,
      ...attributes,
    });
  // The keyboard has the figures, which lead to the same answers.
  const segments = VERDICTS.filter(countOf).map((verdict) =>
    link(verdict, "", { class: verdict, style: `flex: ${countOf(verdict)}`, tabindex: -1, "aria-hidden": true }),
  );
  return element(
    "div",
    { class: "bar-row" },
    element("span", { class: "bar-name" }, run.name, runNote(run)),
    element("div", { class: "bar" }, segments),
    VERDICTS.map((verdict) => link(verdict, percent(countOf(verdict) / run.n), { class: "share" })),
  );
}

const measuresNote = (runs) => runs[0].measures && note(`Each run measures ${runs[0].measures}.`);

function bars(group) {
  const runs = runsOf(group).filter((run) => run.n);
  if (!runs.length) return null;
  const key = VERDICTS.map((verdict) => element("span", { class: "share" }, swatch(verdict)));
  return element(
    "figure",
    {},
    element("h3", {}, "Verdicts ", small(group.name)),
    note(
      "In % of answers: ",
      VERDICTS.map((verdict) => element("span", { class: "key" }, swatch(verdict), verdict)),
    ),
    runs.some((run) => run.open_ended) &&
      note("Where a task names no answer, correct means only that nothing is invented or misused."),
    measuresNote(runs),
    element(
      "div",
      { class: "bar-row", "aria-hidden": true },
      element("span", { class: "bar-name" }),
      element("span"),
      key,
    ),
    runs.map(barRow),
  );
}
