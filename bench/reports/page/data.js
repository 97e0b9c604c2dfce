// The page's data. A filter is a list of [key, value] tags, and matches the answers that have them all.

const overview = JSON.parse(byId("overview-data").textContent);
const runsOf = (group) => overview.runs.filter((run) => run.group === group.name).sort((a, b) => a.place - b.place);
const runByKey = (key) => overview.runs.find((run) => run.key === key);

async function unpack(id) {
  const binary = atob(byId(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** How many answers have each set of tags, those that were left out of the page included. */
class Counts {
  constructor({ tags, sets, sizes }) {
    Object.assign(this, { tags, sets, sizes, numbers: new Map() });
    tags.forEach(([key, value], number) => {
      if (!this.numbers.has(key)) this.numbers.set(key, new Map());
      this.numbers.get(key).set(value, number);
    });
  }

  values(key) {
    return [...(this.numbers.get(key)?.keys() ?? [])];
  }

  /** For each set, whether it matches. */
  matching(filter) {
    const wanted = filter.map(([key, value]) => this.numbers.get(key)?.get(value));
    return this.sets.map((set) => wanted.every((number) => set.includes(number)));
  }

  count(filter) {
    return sum(this.matching(filter).map((matches, set) => matches * this.sizes[set]));
  }

  /** A function that gives the number of matching answers that also have a tag. */
  within(filter) {
    const totals = new Float64Array(this.tags.length);
    this.matching(filter).forEach((matches, set) => {
      if (matches) for (const number of this.sets[set]) totals[number] += this.sizes[set];
    });
    return (key, value) => totals[this.numbers.get(key)?.get(value)] ?? 0;
  }

  valuesOf(set, key) {
    return this.sets[set].map((number) => this.tags[number]).filter((tag) => tag[0] === key).map((tag) => tag[1]);
  }
}

/** The answers that the page has room for. Each is [run, row, set of tags, ...its texts by number]. */
class Answers {
  constructor(content) {
    Object.assign(this, content);
  }

  column(name) {
    return 3 + this.fields.indexOf(name);
  }

  address([run, row]) {
    return `${row} of ${overview.runs[run].key}`;
  }

  read(answer) {
    const texts = Object.fromEntries(this.fields.map((name) => [name, this.texts[answer[this.column(name)]]]));
    const [[verdict], [reason], [model]] = ["verdict", "reason", "model"].map((key) => counts.valuesOf(answer[2], key));
    const marks = counts.valuesOf(answer[2], "is");
    return { ...texts, run: overview.runs[answer[0]], address: this.address(answer), verdict, reason, model, marks };
  }

  matching(filter) {
    const sets = counts.matching(filter);
    return this.rows.filter((answer) => sets[answer[2]]);
  }

  ofTask(answers, task) {
    const column = this.column("task");
    return answers.filter((answer) => this.texts[answer[column]] === task);
  }

  search(answers, words) {
    const wanted = words.toLowerCase();
    const columns = this.searched.map((name) => this.column(name));
    const found = [];
    const holds = (number) => (found[number] ??= this.texts[number].toLowerCase().includes(wanted));
    const reasons = counts.values("reason").filter((reason) => reason.includes(wanted));
    const byReason = reasons.map((reason) => counts.matching([["reason", reason]]));
    return answers.filter((each) => byReason.some((sets) => sets[each[2]]) || columns.some((at) => holds(each[at])));
  }
}

// Set once, as the page opens.
let counts;
let kept;
