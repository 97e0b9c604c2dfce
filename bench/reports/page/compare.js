// Two runs, paired by task as `compare` pairs them. A task counts once, by the share of its samples.

let pairs; // unpacked when it is first needed

const mean = (numbers) => sum(numbers) / numbers.length;
const pValue = (p) => (p < 1e-300 ? "< 1e-300" : p < 1e-4 ? p.toExponential(2) : String(Number(p.toPrecision(3))));

function scoresOf(run, { tasks, scores }) {
  return new Map(scores[overview.runs.indexOf(run)].map(([task, correct, hallucinated, samples]) =>
    [tasks[task][0], { run, task, correct, hallucinated, samples }]));
}

/** The tasks that both runs have a verdict for, each with its score `before` and `after`. */
function sharedTasks(before, after, { tasks }) {
  return [...before].filter(([id]) => after.has(id)).map(([id, score]) => {
    const [, cluster, isOpenEnded] = tasks[score.task];
    return { id, cluster, isOpenEnded, before: score, after: after.get(id) };
  });
}

const shareOf = (score, verdict) => score[verdict] / score.samples;
const rise = (task, verdict) => shareOf(task.after, verdict) - shareOf(task.before, verdict);

async function testRow(title, tasks, verdict, { isClustered = false } = {}) {
  if (!tasks.length) return null;
  const differences = tasks.map((task) => rise(task, verdict));
  const byCluster = [];
  for (const task of tasks) byCluster[task.cluster] = (byCluster[task.cluster] ?? 0) + rise(task, verdict);
  const p = await (isClustered ? signFlip(byCluster) : pairedPValue(differences));
  const rates = ["before", "after"].map((side) => percent(mean(tasks.map((task) => shareOf(task[side], verdict)))));
  const difference = `${mean(differences) < 0 ? "" : "+"}${percent(mean(differences))}`;
  const finding = p < overview.significant ? element("b", {}, "yes") : "not shown";
  return [title, finding, difference, pValue(p), ...rates, whole(tasks.length)];
}

function flippedTable(key, title, tasks) {
  const cellsOf = (task) => {
    const answersOf = (score) => kept.ofTask(kept.matching([["run", score.run.key]]), task.id).map((each) => kept.read(each));
    const [before, after] = [task.before, task.after].map(answersOf);
    const outcome = (score, [answer]) => answersLink(
      { run: score.run.key, task: task.id },
      score.samples === 1 && answer?.reason ? answer.reason : `${score.correct} of ${score.samples} correct`,
    );
    const question = element("span", { class: "question" }, small(task.id), " ", [...before, ...after][0]?.question);
    return [question, outcome(task.before, before), outcome(task.after, after)];
  };
  return element(
    "div", { id: key }, element("h3", {}, `${counted(tasks.length, "task")} ${title}`),
    tasks.length > 0 && growingTable(["task", "first", "second"], tasks, cellsOf),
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
  const rows = [
    await testRow("accuracy", withAnswer, "correct"),
    await testRow("accuracy, on other APIs", withAnswer, "correct", { isClustered: true }),
    await testRow("exists", tasks.filter((task) => task.isOpenEnded), "correct"),
    await testRow("hallucination", tasks, "hallucinated"),
  ];
  const unpaired = before.size + after.size - 2 * tasks.length;
  const header = ["rate", "real?", "difference", "p", "first", "second", "tasks"];
  return [
    [first, second].map((run) => run.note && note(run.name, runNote(run))),
    element("div", { id: "tests" }, table(header, rows.filter(Boolean), 2)),
    note(
      `The second run minus the first, in points, paired by task. Yes means p < ${overview.significant}, with no `,
      "correction for other pairs that you try. On other APIs, whole reference APIs are flipped, and not tasks.",
    ),
    unpaired > 0 && warning(`Left out: ${counted(unpaired, "task")} that only one of the runs has a verdict for.`),
    element(
      "div", { class: "columns" },
      flippedTable("gained", "got better", tasks.filter((task) => rise(task, "correct") > 0)),
      flippedTable("lost", "got worse", tasks.filter((task) => rise(task, "correct") < 0)),
    ),
  ];
}

async function showComparison() {
  const firsts = shownRuns().filter((run) => run.judging);
  const first = firsts.find((run) => run.key === setting("first"));
  const seconds = overview.runs.filter((run) => first && run !== first && run.judging === first.judging);
  const second = seconds.find((run) => run.key === setting("second"));
  const offer = (id, runs, chosen) => {
    fill(byId(id), option("", "choose a run"), runs.map((run) => option(run.key))).value = chosen?.key ?? "";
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
