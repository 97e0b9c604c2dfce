// Which characters of an answer a finding is about. A native call's findings, and those of formats 1 and 2, have no
// span: their word is sought after the start of their use.

const NAME_AT_START = /^[\p{L}\p{N}_$][\p{L}\p{N}_$.-]*|^\S+/u;
const LONGEST_STATEMENT = 4000;

const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** The text up to the first line break that is outside brackets, and that no backslash or dot continues. */
function firstStatement(text) {
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/[()[\]{}]|(?<!\\\r?)\n(?!\s*\.)/g)) {
    depth += "([{".includes(mark) - ")]}".includes(mark);
    if (depth <= 0 && mark === "\n") return text.slice(0, index);
  }
  return text;
}

/** Patterns for what was invented, the likeliest first. Each has it in its one group. */
function patternsOf({ status, reason, name = "" }) {
  if (status !== "invented" && reason !== "wrong_argument") return [];
  const whole = (text) => `(?<![\\p{L}\\p{N}_])(${literally(text)})(?![\\p{L}\\p{N}_])`;
  const parts = name.split(reason === "unknown_resource" ? /:(?!\/)/ : /[. ]/);
  // A value may have dots of its own, and a name may be written in full or through an alias.
  const endings = parts.map((_, count) => name.slice(parts.slice(0, count).join(".").length + Boolean(count)));
  const last = whole(parts.at(-1));
  if (["unknown_argument", "wrong_argument"].includes(reason)) return [`${last}["']?\\s*[=:]`, last];
  const isQuoted = ["unknown_value", "unknown_resource"].includes(reason);
  // A function is not the column of the same name in `table["name"]`.
  const likeliest = (ending) => (isQuoted ? `["']${whole(ending)}["']` : `${whole(ending)}(?!["']\\])`);
  return [...endings.map(likeliest), ...endings.map(whole)];
}

/** A column counts characters, each of which is one or two of a string's units. */
const offsetOf = (text, lineStart, column) =>
  lineStart + [...text.slice(lineStart, lineStart + 2 * column)].slice(0, column - 1).join("").length;

/** The start and the end of its mark in `text`, given the offsets of the lines. */
function extentOf(finding, text, lineStarts) {
  const start = offsetOf(text, lineStarts[finding.line - 1], finding.column);
  if (finding.end_line && ["invented", "misused"].includes(finding.status)) {
    const end = offsetOf(text, lineStarts[finding.end_line - 1] ?? text.length, finding.end_column);
    if (end > start) return [start, end];
  }
  const statement = firstStatement(text.slice(start, start + LONGEST_STATEMENT));
  for (const pattern of patternsOf(finding)) {
    const found = new RegExp(pattern, "ud").exec(statement);
    if (found?.[1]) return found.indices[1].map((at) => start + at);
  }
  return [start, start + (statement.match(NAME_AT_START)?.[0].length ?? 0)];
}
