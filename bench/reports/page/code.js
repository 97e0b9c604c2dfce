// An answer's text, in numbered lines, with each finding marked where it stands.

// Stored answers may be one long line, with a written-out \n for each break and a marker before each field.
const BREAK = /(?<=\\n)|(?=<<<\w+>>>|['"](?:api_call|explanation|code)['"]:)/g;
const LONG_LINE = 160;

const needsRemark = (finding) =>
  ["invented", "misused"].includes(finding.status) || finding.deprecated || finding.reason === "syntax_error";
const statusOf = (finding) =>
  finding.stale ? "stale" : finding.status === "real" && finding.deprecated ? "deprecated" : finding.status;

/** What is wrong, and what is real. */
function remark(finding) {
  const real = (title, text) => text && element("div", {}, small(title), " ", element("code", {}, text));
  return element(
    "div",
    { class: `remark ${finding.status}` },
    element("b", {}, statusOf(finding)),
    " ",
    finding.explanation ?? finding.name,
    real("use instead", finding.replacement),
    real("nearest real", finding.suggestions?.join(", ")),
    real("real signature", finding.signature),
  );
}

/** The text from `start` to `end`. Of marks that overlap, a fault's is the one that shows. */
function marked(line, start, end, marks) {
  const cuts = distinct([start, end, ...marks.flatMap((mark) => mark.extent.map((at) => Math.min(at, end)))]);
  return cuts
    .sort((a, b) => a - b)
    .slice(0, -1)
    .map((from, index) => {
      const covering = marks.filter(({ extent }) => extent[0] <= from && from < extent[1]).map((mark) => mark.finding);
      const finding = covering.find(needsRemark) ?? covering.pop();
      const text = line.slice(from, cuts[index + 1]);
      if (!finding) return text;
      const title = `${statusOf(finding)}: ${finding.explanation ?? finding.name}`;
      return element("mark", { class: needsRemark(finding) ? "fault" : finding.status, title }, text);
    });
}

function codeLine(line, number, marks, mayBreak) {
  const breaks = mayBreak && line.length > LONG_LINE ? [...line.matchAll(BREAK)].map((match) => match.index) : [];
  const starts = distinct([0, ...breaks.filter((at) => at < line.length)]);
  return starts.map((start, index) => {
    const end = starts[index + 1] ?? line.length;
    const own = marks.filter(({ extent: [at] }) => at >= start && (at < end || end === line.length));
    return [
      element("div", { class: "line", "data-number": index ? "" : number }, marked(line, start, end, own)),
      own
        .map((mark) => mark.finding)
        .filter(needsRemark)
        .map(remark),
    ];
  });
}

function codeBlock(text, findings, { mayBreak = false } = {}) {
  const lines = text.split(/\r?\n/);
  const starts = [0, ...[...text.matchAll(/\n/g)].map((match) => match.index + 1)];
  const marks = lines.map(() => []);
  for (const finding of findings.filter((each) => marks[each.line - 1])) {
    const extent = extentOf(finding, text, starts);
    const line = starts.findLastIndex((start) => start <= extent[0]);
    marks[line].push({ finding, extent: extent.map((at) => at - starts[line]) });
  }
  return element(
    "div",
    { class: "code" },
    lines.map((line, index) => codeLine(line, index + 1, marks[index], mayBreak)),
    findings.filter((finding) => !marks[finding.line - 1] && needsRemark(finding)).map(remark),
  );
}

/** Where there are native tool calls, they are what was judged, and a finding's line is its call's number. */
function answerCode({ response, calls }, findings) {
  return [
    (response || !calls) && codeBlock(response || "(empty)", calls ? [] : findings, { mayBreak: true }),
    calls && codeBlock(calls, findings),
  ];
}
