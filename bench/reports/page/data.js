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
    return this.sets[set]
      .map((number) => this.tags[number])
      .filter((tag) => tag[0] === key)
      .map((tag) => tag[1]);
  }
}

/** Rows in which each text is stored as its number. */
class TextTable {
  constructor({ fields, texts, rows }) {
    Object.assign(this, { fields: Object.entries(fields), texts, rows });
  }

  read(index) {
    const record = {};
    this.fields.forEach(([name, isText], column) => {
      record[name] = isText ? this.texts[this.rows[index][column]] : this.rows[index][column];
    });
    return record;
  }
}

/** The answers that the page has room for. Their details are most of the file, and are unpacked later. */
class Answers {
  #unpacking;

  constructor(content) {
    const table = new TextTable(content);
    this.all = table.rows.map((_, index) => Object.assign(table.read(index), { index }));
  }

  async unpackDetails() {
    this.details = await (this.#unpacking ??= unpack("details-data").then((content) => new TextTable(content)));
  }

  address({ run, row }) {
    return `${row} of ${overview.runs[run].key}`;
  }

  /** With what its tags say of it. */
  described(answer) {
    const [[verdict], [reason], [model], marks] = ["verdict", "reason", "model", "is"].map((key) =>
      counts.valuesOf(answer.tags, key),
    );
    return { ...answer, run: overview.runs[answer.run], address: this.address(answer), verdict, reason, model, marks };
  }

  matching(filter) {
    const sets = counts.matching(filter);
    return this.all.filter((answer) => sets[answer.tags]);
  }

  search(answers, words) {
    const wanted = words.toLowerCase();
    return answers.filter(({ index, task, question, tags }) => {
      const { response, calls, explanation, faults } = this.details.read(index);
      const texts = [task, question, response, calls, explanation, faults, ...counts.valuesOf(tags, "reason")];
      return texts.some((text) => text.toLowerCase().includes(wanted));
    });
  }
}

// Set once, as the page opens.
let counts;
let kept;
