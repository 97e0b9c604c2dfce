// Two runs, paired by task as `compare` pairs them. A task counts once, by the share of its samples.

let pairs; // unpacked when it is first needed

function scoresOf(run, { tasks, scores }) {
  return new Map(
    scores[overview.runs.indexOf(run)].map(([task, correct, hallucinated, samples]) => [
      tasks[task][0],
      { run, task, correct, hallucinated, samples },
    ]),
  );
}

/** The tasks that both runs have a verdict for, each with its score `before` and `after`. */
function sharedTasks(before, after, { tasks }) {
  return [...before]
    .filter(([id]) => after.has(id))
    .map(([id, score]) => {
      const [, cluster, isOpenEnded] = tasks[score.task];
      return { id, cluster, isOpenEnded, before: score, after: after.get(id) };
    });
}

const shareOf = (score, verdict) => score[verdict] / score.samples;
const rise = (task, verdict) => shareOf(task.after, verdict) - shareOf(task.before, verdict);

async function testRow(title, tasks, verdict, linked, { isClustered = false } = {}) {
  if (!tasks.length) return null;
  const differences = tasks.map((task) => rise(task, verdict));
  const byCluster = [];
  for (const task of tasks) byCluster[task.cluster] = (byCluster[task.cluster] ?? 0) + rise(task, verdict);
  const p = await (isClustered ? signFlip(byCluster) : pairedPValue(differences));
  const rates = ["before", "after"].map((side) => {
    const rate = percent(mean(tasks.map((task) => shareOf(task[side], verdict))));
    return linked ? answersLink({ run: tasks[0][side].run.key, ...linked }, rate) : rate;
  });
  const difference = `${mean(differences) < 0 ? "" : "+"}${percent(mean(differences))}`;
  const finding = p < overview.significant ? element("b", {}, "yes") : "unproven";
  return [title, finding, difference, pValue(p), ...rates, whole(tasks.length)];
}

function flippedTable(key, title, tasks, verdict) {
  const cellsOf = (task) => {
    const answersOf = (score) => kept.matching([["run", score.run.key]]).filter((answer) => answer.task === task.id);
    const [before, after] = [task.before, task.after].map(answersOf);
    const outcome = (score, [answer]) =>
      answersLink(
        { run: score.run.key, task: task.id },
        score.samples === 1 && answer ? kept.described(answer).reason : `${score[verdict]} of ${score.samples}`,
      );
    const question = element("span", { class: "question" }, small(task.id), " ", [...before, ...after][0]?.question);
    return [question, outcome(task.before, before), outcome(task.after, after)];
  };
  return element(
    "div",
    { id: key },
    element("h3", {}, `${title}: ${counted(tasks.length, "task")}`),
    tasks.length > 0 && growingTable(["task", "first", "second"], tasks, cellsOf),
  );
}

/** One test among many is likely to find something by chance. */
function manyPairsNote(first) {
  const runs = overview.runs.filter((run) => run.judging === first.judging).length;
  return (
    runs > 2 &&
    note(
      `That is for a pair chosen beforehand. These ${runs} runs make ${whole((runs * (runs - 1)) / 2)} pairs: `,
      "to look through them all, use the command ",
      element("code", {}, "compare"),
      ", which corrects p by Holm's method.",
    )
  );
}

async function comparison(first, second) {
  const data = await (pairs ??= unpack("pairs-data"));
  const [before, after] = [first, second].map((run) => scoresOf(run, data));
  const tasks = sharedTasks(before, after, data);
  const changed = tasks.find((task) => task.before.task !== task.after.task);
  if (!tasks.length) return warning("These runs have no judged task in common.");
  if (changed) return warning(`These runs have different tasks under the id ${changed.id}, so they cannot be paired.`);
  const withAnswer = tasks.filter((task) => !task.isOpenEnded);
  const unpaired = before.size + after.size - 2 * tasks.length;
  // A link would also list the tasks that were left out.
  const behind = (key) => !unpaired && BEHIND[key];
  const rows = [
    await testRow("accuracy", withAnswer, "correct", behind("accuracy")),
    await testRow("accuracy, on other APIs", withAnswer, "correct", behind("accuracy"), { isClustered: true }),
    await testRow(
      "exists",
      tasks.filter((task) => task.isOpenEnded),
      "correct",
      behind("exists"),
    ),
    await testRow("hallucination", tasks, "hallucinated", behind("hallucination")),
  ];
  const flipped = (key, title, verdict, sign) =>
    flippedTable(
      key,
      title,
      tasks.filter((task) => sign * rise(task, verdict) > 0),
      verdict,
    );
  const header = ["rate", "real?", "change", "p", "first", "second", "tasks"];
  return [
    [first, second].map((run) => run.note && note(run.name, runNote(run))),
    element("div", { id: "tests" }, table(header, rows.filter(Boolean), 2)),
    note(
      "The second run minus the first, in points, paired by task. On other APIs, whole reference APIs are flipped, ",
      `and not tasks. Yes means p < ${overview.significant}.`,
    ),
    manyPairsNote(first),
    measuresNote([first]),
    unpaired > 0 && warning(`Left out: ${counted(unpaired, "task")} that only one of the runs has a verdict for.`),
    element(
      "div",
      { class: "columns" },
      flipped("gained", "Correct more often in the second", "correct", 1),
      flipped("lost", "Correct less often", "correct", -1),
      flipped("invents-less", "Hallucinated less often", "hallucinated", -1),
      flipped("invents-more", "Hallucinated more often", "hallucinated", 1),
    ),
  ];
}

async function showComparison() {
  const firsts = shownRuns().filter((run) => run.judging);
  // With only two runs there is nothing to choose.
  const chosen = (runs, key, fewest) =>
    runs.find((run) => run.key === setting(key)) ?? (runs.length === fewest ? runs[0] : null);
  const first = chosen(firsts, "first", 2);
  const seconds = overview.runs.filter((run) => first && run !== first && run.judging === first.judging);
  const second = chosen(seconds, "second", 1);
  const offer = (id, runs, current) => {
    fill(
      byId(id),
      !current && option("", "choose a run"),
      runs.map((run) => option(run.key)),
    ).value = current?.key ?? "";
  };
  offer("first", firsts, first);
  offer("second", seconds, second);
  byId("second").disabled = !first;
  byId("compare-section").hidden = !firsts.length;
  const hint = "Intervals that overlap do not show that two runs are alike. Choose two, to test them task by task.";
  const result = element("div", {}, note(second ? "Testing" : hint));
  fill(byId("comparison"), result);
  // By then the reader may have chosen again, and `result` has left the page.
  if (second) fill(result, await comparison(first, second));
}
