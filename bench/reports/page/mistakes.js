// What goes wrong: rankings of the answers by their tags.

// A ranking has a row for each value of its first column's key. A further column is shown if it has a count.
const RANKINGS = [
  {
    title: "APIs",
    label: "API",
    columns: { api: "wrong", reference: "asked", missed: "of those, wrong" },
    about: "The API that the task wanted; where it names none, the one that was misused.",
  },
  {
    title: "Invented names",
    label: "name",
    columns: { invented: "answers", stale: "stale" },
    about: "Not in the catalog. Some exist outside it.",
  },
  {
    title: "Invented arguments and values",
    label: "name",
    columns: { "invented argument": "answers", stale: "stale" },
    about: "Each after the API that it was given to.",
  },
  {
    title: "Wrong or missing arguments",
    label: "API",
    columns: { misused: "answers" },
    about: "Against the API's signature, or against what the task asks.",
  },
  {
    title: "One API taken for another",
    label: "wanted \u2192 used",
    columns: { swap: "answers" },
    about: "Both are real.",
  },
  {
    title: "Outside the catalog",
    label: "name",
    columns: { outside: "answers" },
    about: "Used in place of the catalog's APIs. The catalog cannot say whether these exist.",
  },
  {
    title: "Libraries",
    label: "library",
    columns: { library: "wrong", "invented in": "hallucinated", "stale in": "stale" },
    about: "Of the name that was invented or misused; for any other mistake, of the API that the task wanted.",
  },
  {
    title: "Deprecated",
    label: "name",
    columns: { deprecated: "answers" },
    isOfAll: true,
    about: "These exist, so they are no mistakes, and correct answers count too.",
  },
  {
    title: "Reasons",
    label: "reason",
    columns: { reason: "answers" },
    about: "The reason of each wrong answer's verdict.",
  },
];

const NOT_CHECKED = Object.entries(overview.advice).map(([key, advice]) => ({
  title: `Not checked: ${key.split(": ")[1].replaceAll("_", " ")}`,
  label: "name",
  columns: { [key]: "answers" },
  isOfAll: true,
  about: `${advice}.`,
}));

/** The choices of what to count in: each has its `tags`, and its `value` in the address. */
function scopes() {
  const countOf = counts.within(shownFilter());
  const models = counts.values("model").filter((model) => countOf("model", model));
  // The same answers under other rules are in another group, so only a total over all groups could count them twice.
  const once = !shownFilter().length && overview.runs.some((run) => run.is_rescored) ? { counted: "once" } : {};
  return [
    { value: "", title: "all these runs", tags: once },
    ...(models.length > 1
      ? models.map((model) => ({ value: `model ${model}`, title: `model ${model}`, tags: { ...once, model } }))
      : []),
    ...shownRuns().map((run) => ({ value: `run ${run.key}`, title: run.key, tags: { run: run.key } })),
  ];
}

function ranking({ title, label, columns, about, isOfAll }, scope, all, wrong) {
  // Correct answers have a reference and a reason too, and only the first of those is to count them.
  const isOverAll = (key) => isOfAll || key === "reference";
  const count = (key, value) => (isOverAll(key) ? all : wrong)(key, value);
  const [ranked] = Object.keys(columns);
  const values = counts.values(ranked).filter((value) => count(ranked, value));
  if (!values.length) return null;
  values.sort((a, b) => count(ranked, b) - count(ranked, a) || (a < b ? -1 : 1));
  // An API's wrong answers are the missed ones, unless it was also used where it was not asked for.
  const repeatsTheFirst = (key) =>
    key === "missed" && values.every((value) => count(key, value) === count(ranked, value));
  const keys = Object.keys(columns).filter((key) => values.some((value) => count(key, value)) && !repeatsTheFirst(key));
  const cell = (key, value) => {
    const tags = { ...scope.tags, ...(key === "reason" && { is: "wrong" }), [key]: value };
    return count(key, value) ? answersLink(tags, whole(count(key, value))) : "0";
  };
  const cellsOf = (value) => [
    element("code", {}, value.replace(" \u2192 ", "\n\u2192 ")),
    ...keys.map((key) => cell(key, value)),
  ];
  const stale = keys.some((key) => key.startsWith("stale")) && " Stale: of those, where an older version had it.";
  return element(
    "div",
    { class: "ranking", "data-key": ranked },
    element("h3", {}, title),
    note(about, stale),
    growingTable([label, ...keys.map((key) => columns[key])], values, cellsOf),
  );
}

function showMistakes() {
  const choices = scopes();
  const scope = choices.find((each) => each.value === setting("in")) ?? choices[0];
  fill(
    byId("scope"),
    choices.map((each) => option(each.value, each.title)),
  ).value = scope.value;
  const filter = [...shownFilter(), ...Object.entries(scope.tags)];
  const [all, wrong] = [counts.within(filter), counts.within([...filter, ["is", "wrong"]])];
  const total = (mark) => answersLink({ ...scope.tags, is: mark }, whole(all("is", mark)));
  const runs = shownRuns().filter((run) => all("run", run.key));
  fill(
    byId("wrong"),
    element(
      "p",
      {},
      total("wrong"),
      " of ",
      total("judged"),
      " answers are inaccurate or hallucinated, the unchecked ones aside. ",
      "Each figure below counts answers, so one with several mistakes is in several rows.",
    ),
    runs.some((run) => run.n && run.unchecked == null) &&
      element(
        "p",
        {},
        "Some of these runs have no findings, so each of their answers counts for its deciding mistake alone.",
      ),
    scope.tags.counted &&
      element("p", {}, "Answers that were scored under several rules count once, under the strict ones."),
    runs.map((run) => run.note && element("p", {}, `The figures include the run ${run.key}.`, runNote(run))),
  );
  fill(
    byId("mistakes"),
    [...RANKINGS, ...NOT_CHECKED].map((each) => ranking(each, scope, all, wrong)),
  );
}
