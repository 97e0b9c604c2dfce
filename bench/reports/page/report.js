"use strict";
// Every string from a run reaches the page through append(), as a text node.

const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const overview = JSON.parse(byId("overview-data").textContent);
const groupOf = (row) => `${row.catalog} [${row.signature}]`;
const groups = [...new Set(overview.rows.map(groupOf))];
const isShown = (row) => !byId("group").value || groupOf(row) === byId("group").value;
const percent = (rate) => (rate == null ? "" : (100 * rate).toFixed(1));

function element(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "line", "text", "circle", "polyline", "title"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const asText = (value) => (value == null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value));
const varies = (rows, name) => new Set(rows.filter((row) => row[name] != null).map((row) => asText(row[name]))).size > 1;

function shortName(model) {
  const last = (name) => name.split("/").pop();
  return overview.runs.some((run) => run.model !== model && last(run.model) === last(model)) ? model : last(model) || model;
}

function runLabel(run) {
  const peers = overview.runs.filter((other) => groupOf(other) === groupOf(run));
  const settings = overview.settings.filter((name) => varies(peers, name) && run[name] != null);
  const named = settings.map((name) => (name === "strategy" ? run[name] : `${name} ${asText(run[name])}`));
  return [shortName(run.model), run.retriever, ...named, ...(run.complete ? [] : ["incomplete"])].join(", ");
}

function interval(row, name, kind = "") {
  const [low, high] = [row[`${name}${kind}_low`], row[`${name}${kind}_high`]];
  return low == null ? "" : `${Math.round(100 * low)}\u2013${Math.round(100 * high)}`;
}

function columnsFor(rows) {
  const text = (key) => ({ key, title: key, isText: true, show: (row) => [asText(row[key])] });
  const rate = (key, title) => ({ key, title, show: (row) => [percent(row[key])] });
  const count = (key, title) => ({ key, title, show: (row) => [row[key] == null ? "" : row[key].toLocaleString("en")] });
  const decimal = (key, title, places) => ({ key, title, show: (row) => [row[key] == null ? "" : row[key].toFixed(places)] });
  const has = (key) => rows.some((row) => row[key] != null);
  const withIntervals = (key) => [
    { key, title: key, show: (row) => [percent(row[key]), " ", element("small", {}, interval(row, key))] },
    { key: `${key}_clustered_low`, title: "clustered", show: (row) => [element("small", {}, interval(row, key, "_clustered"))] },
  ].slice(0, has(`${key}_clustered_low`) ? 2 : 1);
  const isOpenEnded = rows.some((row) => row.open_ended);
  const optional = [
    rate("no_call", "no call"), rate("syntax_error", "syntax"), { ...rate("unchecked", "unchecked"), showsZero: true },
    rate("abstained", "abstained"), rate("cut_off", "cut off"),
    rate("retriever_recall", "recall"), count("stale", "stale"), count("turns_without_call", "turns with no call"), count("errors", "errors"),
    count("prompt_tokens", "tokens in"), count("completion_tokens", "tokens out"), count("seconds", "seconds"),
  ];
  const isMarked = rows.some((row) => !["complete", "baseline"].includes(row.status));
  return [
    count("rank", "#"), { ...text("model"), show: (row) => [element("span", { title: row.model }, shortName(row.model))] }, text("retriever"),
    ...overview.settings.filter((name) => varies(rows, name)).map(text), ...(isMarked ? [text("status")] : []),
    count("n", "n"), ...(has("accuracy") || !isOpenEnded ? [...withIntervals("accuracy"), rate("exact", "exact")] : []),
    ...(isOpenEnded ? [rate("exists", "exists")] : []), ...withIntervals("hallucination"),
    ...(isOpenEnded ? [decimal("inventions_per_answer", "inventions/answer", 2), decimal("inventions_per_100_uses", "/100 uses", 1)] : []),
    ...optional.filter((column) => rows.some((row) => (column.showsZero ? row[column.key] != null : row[column.key]))),
  ];
}

function board(group) {
  const rows = overview.rows.filter((row) => groupOf(row) === group);
  const columns = columnsFor(rows);
  const body = element("tbody");
  const fill = () => body.replaceChildren(...rows.map((row) => element(
    "tr", { class: row.status === "baseline" ? "baseline" : "" },
    ...columns.map((column) => element("td", { class: column.isText ? "text" : "" }, ...column.show(row))),
  )));
  const headers = columns.map((column) => {
    const header = element("th", { class: column.isText ? "text" : "", scope: "col" }, element("button", {}, column.title));
    header.addEventListener("click", () => {
      const was = header.getAttribute("aria-sort");
      const ascending = was ? was === "descending" : Boolean(column.isText) || column.key === "rank";
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      rows.sort(({ [column.key]: a }, { [column.key]: b }) =>
        (a == null) - (b == null) || (ascending ? 1 : -1) * (column.isText ? asText(a).localeCompare(asText(b)) : a - b));
      fill();
    });
    return header;
  });
  fill();
  const few = rows.find((row) => row.few_clusters);
  const warning = few && `Only about ${Math.round(few.effective_clusters)} effective clusters of reference APIs: the clustered intervals may be too narrow.`;
  return element(
    "div", {},
    element("h3", {}, rows[0].catalog, " ", element("small", {}, rows[0].signature)),
    element("div", { class: "scroll" }, element("table", {}, element("thead", {}, element("tr", {}, ...headers)), body)),
    ...overview.notes[rows[0].signature].map((text) => element("p", { class: "note" }, text)),
    ...(warning ? [element("p", { class: "warning" }, warning)] : []),
    ...overview.runs.filter((run) => groupOf(run) === group).flatMap((run) => run.tables.map(plainTable)),
  );
}

function plainTable({ title, header, labels, cells, notes }) {
  const row = (tag, texts) => element("tr", {}, ...texts.map((text, index) => element(tag, { class: index < labels ? "text" : "" }, text)));
  const table = element("table", {}, element("thead", {}, row("th", header)), element("tbody", {}, ...cells.map((texts) => row("td", texts))));
  return element("div", {}, element("h3", {}, title), element("div", { class: "scroll" }, table), ...notes.map((text) => element("p", { class: "note" }, text)));
}

function bars(group) {
  const runs = overview.runs.filter((run) => groupOf(run) === group && run.n);
  const segment = (run, verdict) => {
    const share = run[verdict] / run.n;
    const part = element("div", { class: verdict, title: `${verdict}: ${run[verdict]} of ${run.n}` }, share >= 0.09 ? String(Math.round(100 * share)) : "");
    part.style.width = `${100 * share}%`;
    return part;
  };
  const notes = runs.some((run) => run.open_ended) ? ["Where a task names no answer, correct means only that nothing is invented or misused."] : [];
  return element("div", {}, element("h3", {}, group), ...notes.map((text) => element("p", { class: "note" }, text)), ...runs.map((run) => element(
    "div", { class: "bar-row" },
    element("span", {}, runLabel(run)),
    element("div", { class: "bar" }, ...["correct", "inaccurate", "hallucinated"].map((verdict) => segment(run, verdict))),
  )));
}

// Points and lines are in rates. A point has `across`, `up`, a `label` and a `tip`; a line has `points` and a `tip`.
function chart({ points, lines = [], description, acrossTitle, upTitle }) {
  const highest = Math.max(...points.map((point) => point.up), ...lines.flatMap((line) => line.points.map(([, up]) => up)));
  const top = Math.max(0.2, Math.ceil(5 * highest) / 5);
  const x = (rate) => 48 + 390 * rate;
  const y = (rate) => 220 - (200 * rate) / top;
  const ticks = [0, 0.25, 0.5, 0.75, 1].flatMap((step) => [
    element("line", { x1: x(0), x2: x(1), y1: y(step * top), y2: y(step * top) }),
    element("text", { x: x(0) - 8, y: y(step * top) + 4, "text-anchor": "end" }, String(Math.round(100 * step * top))),
    element("text", { x: x(step), y: 238, "text-anchor": "middle" }, String(100 * step)),
  ]);
  const paths = lines.map((line) => element(
    "polyline", { points: line.points.map(([across, up]) => `${x(across)},${y(up)}`).join(" ") }, element("title", {}, line.tip),
  ));
  const circles = points.map((point) => element("circle", { cx: x(point.across), cy: y(point.up), r: 5 }, element("title", {}, point.tip)));
  // A label is left out where it would cover another; the point's tooltip still names it.
  const placed = [];
  const labels = points.flatMap((point) => {
    const [left, up] = [x(point.across), y(point.up) - 9];
    if (placed.some(([a, b]) => Math.abs(a - left) < 36 && Math.abs(b - up) < 12)) return [];
    placed.push([left, up]);
    return [element("text", { x: left, y: up, "text-anchor": "middle" }, point.label)];
  });
  return element(
    "svg", { viewBox: "0 0 460 260", role: "img", "aria-label": description },
    ...ticks, ...paths, ...circles, ...labels,
    element("text", { x: x(0.5), y: 255, "text-anchor": "middle" }, acrossTitle),
    element("text", { transform: "translate(12 120) rotate(-90)", "text-anchor": "middle" }, upTitle),
  );
}

function scatter() {
  const runs = overview.runs
    .map((run) => (run.retriever === "none" && run.n ? { ...run, retriever_recall: 0 } : run))
    .filter((run) => isShown(run) && run.retriever_recall != null);
  if (!runs.length) return element("p", { class: "note" }, "None of these runs records what was retrieved.");
  return chart({
    points: runs.map((run) => ({
      across: run.retriever_recall, up: run.hallucination, label: run.retriever,
      tip: `${run.catalog}: ${runLabel(run)}\nrecall ${percent(run.retriever_recall)}, hallucination ${percent(run.hallucination)}`,
    })),
    description: "Hallucination against retriever recall, one point for each run",
    acrossTitle: "the right API was retrieved, % of tasks",
    upTitle: "hallucinated, %",
  });
}

function coverage() {
  const runs = overview.runs.filter((run) => isShown(run) && run.n);
  const name = (run) => `${run.catalog}: ${runLabel(run)}`;
  const points = runs.filter((run) => run.abstained < 1 && !run.open_ended).map((run) => {
    const [across, up] = [1 - run.abstained, Math.min(1, run.accuracy / (1 - run.abstained))];
    return { across, up, label: run.strategy, tip: `${name(run)}\nanswered ${percent(across)}, of which correct ${percent(up)}` };
  });
  const lines = runs.filter((run) => run.coverage.length).map((run) => ({ points: run.coverage, tip: name(run) }));
  if (!points.length && !lines.length) return element("p", { class: "note" }, "None of these runs has an accuracy over all its answers.");
  return chart({
    points, lines,
    description: "Accuracy of the answers given, against the share of questions answered",
    acrossTitle: "answered, % of tasks",
    upTitle: "correct, % of those answered",
  });
}

function inventions() {
  const counts = new Map();
  for (const run of overview.runs.filter(isShown)) {
    for (const [name, count] of Object.entries(run.most_invented)) counts.set(name, (counts.get(name) || 0) + count);
  }
  return [...counts].sort((a, b) => b[1] - a[1]).slice(0, 10).map(([name, count]) => {
    const button = element("button", {}, name.slice(0, 120));
    button.addEventListener("click", () => {
      byId("search").value = name;
      byId("verdict").value = "hallucinated";
      filterAnswers();
      byId("search").scrollIntoView();
    });
    return element("li", {}, button, " ", element("small", {}, String(count)));
  });
}

let store = null;
let matches = [];
const field = (answer, name) => store.texts[answer[1 + store.fields.indexOf(name)]];

function answerRow(answer) {
  const run = overview.runs[answer[0]];
  const row = element("details", {}, element(
    "summary", {},
    element("i", { class: `key ${field(answer, "verdict")}` }), element("b", {}, field(answer, "reason") || "error"), " ",
    element("small", {}, `${runLabel(run)}, task ${field(answer, "task_id")}`), " ", field(answer, "question"),
  ));
  const facts = [
    ["Run", `${groupOf(run)}: ${runLabel(run)}`], ["Verdict", `${field(answer, "verdict")}: ${field(answer, "explanation")}`],
    ["Judged call", field(answer, "call")], ["Matched API", field(answer, "api")], ["Nearest real", field(answer, "suggestions")],
    ["Faults", field(answer, "faults")], ["Reference", field(answer, "reference")],
    field(answer, "prompt") ? ["Prompt", field(answer, "prompt")] : ["Question", field(answer, "question")],
    ["Answer", field(answer, "response") || "(empty)"],
  ];
  row.append(element("dl", {}, ...facts.filter(([, text]) => text).flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)])));
  return row;
}

function showMoreAnswers() {
  const shown = byId("answers").childElementCount;
  byId("answers").append(...matches.slice(shown, shown + PAGE_SIZE).map(answerRow));
  byId("more").hidden = shown + PAGE_SIZE >= matches.length;
}

function filterAnswers() {
  if (!store) return;
  const [wanted, verdict, run] = [byId("search").value.trim().toLowerCase(), byId("verdict").value, byId("run").value];
  const runIsShown = overview.runs.map((each, index) => isShown(each) && (!run || Number(run) === index));
  if (wanted) store.lowered ??= store.texts.map((text) => text.toLowerCase());
  const found = wanted && store.lowered.map((text) => text.includes(wanted));
  const searched = ["task_id", "reason", "question", "response", "call", "explanation", "faults"].map((name) => 1 + store.fields.indexOf(name));
  matches = store.answers.filter((answer) =>
    runIsShown[answer[0]] && (!verdict || field(answer, "verdict") === verdict) && (!wanted || searched.some((column) => found[answer[column]])));
  const leftOut = overview.runs.reduce((sum, each) => sum + each.tasks, 0) - store.answers.length;
  byId("count").textContent = `${matches.length.toLocaleString("en")} answer${matches.length === 1 ? "" : "s"}` + (leftOut > 0 ? `; ${leftOut.toLocaleString("en")} more are only in the runs' folders` : "");
  byId("answers").replaceChildren();
  showMoreAnswers();
}

function showGroup() {
  const shown = byId("group").value ? [byId("group").value] : groups;
  byId("boards").replaceChildren(...shown.map(board));
  byId("bars").replaceChildren(...shown.map(bars));
  byId("scatter").replaceChildren(scatter());
  byId("coverage").replaceChildren(coverage());
  byId("invented").replaceChildren(...inventions());
  byId("run").replaceChildren(element("option", { value: "" }, "any run"), ...overview.runs.flatMap((run, index) =>
    (isShown(run) ? [element("option", { value: index }, `${run.catalog}, ${run.rules}: ${runLabel(run)}`)] : [])));
  filterAnswers();
}

async function loadAnswers() {
  const binary = atob(byId("answers-data").textContent);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  store = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  filterAnswers();
}

byId("group").append(element("option", { value: "" }, "everything"), ...groups.map((group) => element("option", { value: group }, group)));
byId("footnotes").append(...overview.footnotes.map((text) => element("p", {}, text)));
byId("group").addEventListener("change", showGroup);
for (const id of ["search", "verdict", "run"]) byId(id).addEventListener("input", filterAnswers);
byId("more").addEventListener("click", showMoreAnswers);
showGroup();
loadAnswers();
