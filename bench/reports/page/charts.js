// The charts. Each is of one group of runs, and is drawn only where it has something to show.

function recallChart(group) {
  const points = runsOf(group)
    .filter((run) => run.n && (run.retriever_recall != null || run.retriever === "none"))
    .map((run) => ({
      run,
      across: run.retriever_recall ?? 0,
      up: run.hallucination,
      cells: [figure(run, "retriever_recall") || percent(0), figure(run, "hallucination")],
    }));
  return (
    distinct(points.map((point) => point.across)).length > 1 &&
    plot({
      title: "Hallucination against retriever recall",
      group,
      points,
      header: ["recall", "hallucination"],
      about: "A point is a run. With no retriever, recall is zero.",
      acrossTitle: "the right API was retrieved, % of tasks",
      upTitle: "hallucinated, %",
    })
  );
}

function coverageChart(group) {
  const runs = runsOf(group).filter((run) => run.n && run.abstained < 1 && !run.open_ended);
  const points = runs.map((run) => {
    const [across, up] = [1 - run.abstained, Math.min(1, run.accuracy / (1 - run.abstained))];
    const correct = answersLink({ run: run.key, verdict: "correct" }, percent(up));
    return { run, across, up, line: run.coverage, cells: [figure(run, "abstained"), correct] };
  });
  return (
    runs.some((run) => run.abstained || run.coverage.length > 1) &&
    plot({
      title: "Accuracy against the share answered",
      group,
      points,
      header: ["abstained", "correct, of the rest"],
      about: "A point is a run. A line is what an abstaining run's first answers give at each threshold.",
      acrossTitle: "answered, % of tasks",
      upTitle: "correct, % of those answered",
    })
  );
}

function showCharts() {
  fill(byId("bars"), shownGroups().map(bars));
  fill(byId("scatter"), shownGroups().map(recallChart));
  fill(byId("coverage"), shownGroups().map(coverageChart));
  byId("charts-section").hidden = !byId("charts-section").querySelector("figure");
}
