// The list of answers, with its filters and its pages.

const PAGE_SIZE = 50;

let listed = []; // the answers that match, of those that the page has

const changeFilter = (changes, options) => change({ ...changes, page: "", answer: "" }, options);
const textFilter = () =>
  [
    ["task", setting("task")],
    ["search", setting("search").trim()],
  ].filter(([, value]) => value);

function showFilters() {
  const outcomes = distinct([...VERDICTS, ...counts.values("verdict")]);
  fill(
    byId("verdict"),
    option("", "any verdict"),
    outcomes.map((each) => option(each)),
  ).value = setting("verdict");
  fill(
    byId("run"),
    option("", "any run"),
    shownRuns().map((run) => option(run.key)),
  ).value = setting("run");
  if (byId("search").value !== setting("search")) byId("search").value = setting("search");
  const hasControl = ([key, value]) =>
    key === "search" || (["verdict", "run"].includes(key) && byId(key).value === value);
  const remove = (changes) => () => {
    changeFilter(changes);
    byId("search").focus();
  };
  const filters = [...listFilter(), ...textFilter()];
  fill(
    byId("filters"),
    filters
      .filter((each) => !hasControl(each))
      .map(([key, value]) =>
        button([small(key), ` ${value} \u00d7`], remove({ [key]: "" }), {
          "aria-label": `Remove the filter ${key}: ${value}`,
        }),
      ),
    filters.length > 0 && button("Clear all", remove(Object.fromEntries(filters.map(([key]) => [key, ""])))),
  );
}

/** Tags are counted over all answers. A text can be looked for only in those that the page has. */
function findAnswers() {
  // A run may be of another group than the one shown, where it was compared with one of that group's.
  const filter = [...(setting("run") ? [] : shownFilter()), ...listFilter()];
  const { task, search } = Object.fromEntries(textFilter());
  const countOf = counts.within(filter);
  listed = kept.matching(filter);
  const total = counts.count(filter);
  const leftOut = total - listed.length;
  const lacking = counts
    .values("verdict")
    .map((verdict) => [countOf("verdict", verdict) - kept.matching([...filter, ["verdict", verdict]]).length, verdict]);
  if (task) listed = listed.filter((answer) => answer.task === task);
  if (search) listed = kept.search(listed, search);
  const unjudged = !task && !search && !setting("verdict") && total - countOf("is", "judged");
  fill(
    byId("count"),
    counted(task || search ? listed.length : total, "answer"),
    unjudged && `, ${whole(unjudged)} with no verdict`,
  );
  fill(
    byId("left-out"),
    leftOut > 0 && [
      `This page holds at most ${whole(overview.limit)} answers, mistakes first. `,
      task || search ? "Not searched: " : "Counted here, but not listed: ",
      lacking
        .filter(([count]) => count)
        .map(([count, verdict]) => `${whole(count)} ${verdict}`)
        .join(", "),
      ". They are in the runs' samples.jsonl.",
    ],
  );
}

/** The page of the open answer, else the one that the address names. */
function currentPage() {
  const [open, last] = [setting("answer"), Math.ceil(listed.length / PAGE_SIZE)];
  const place = open ? listed.findIndex((answer) => kept.address(answer) === open) : -1;
  return place >= 0 ? Math.floor(place / PAGE_SIZE) + 1 : Math.max(1, Math.min(parseInt(setting("page")) || 1, last));
}

function showPage(page) {
  const [start, last] = [(page - 1) * PAGE_SIZE, Math.ceil(listed.length / PAGE_SIZE)];
  const turnTo = (number) => () => {
    change({ page: String(number), answer: "" });
    moveTo(byId("answers").querySelector("summary"));
  };
  fill(byId("answers"), listed.slice(start, start + PAGE_SIZE).map(answerRow));
  fill(
    byId("pages"),
    last > 1 && [
      page > 1 && button("Previous", turnTo(page - 1)),
      small(`page ${whole(page)} of ${whole(last)}`),
      page < last && button("Next", turnTo(page + 1)),
    ],
  );
}

function showOpenAnswer() {
  const open = setting("answer");
  for (const row of byId("answers").children) setOpen(row, row.answer.address === open);
}
