"use strict";
// Building elements. Every string from a run reaches the page through element(), as a text node or an attribute.

const SVG_TAGS = ["svg", "g", "line", "text", "circle", "polyline", "title"];
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]/gu;

const byId = (id) => document.getElementById(id);
const distinct = (values) => [...new Set(values)];

/** Control characters written out, as in the other reports, so that text cannot reorder a line. */
function printable(text) {
  return text.replace(CONTROL, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return character === "\r" ? "\\r" : code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** Children may be nested in lists. Those that are null, false or empty are left out. */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) node.append(typeof child === "string" ? printable(child) : child);
  }
  return node;
}

function element(tag, attributes = {}, ...children) {
  const isSvg = SVG_TAGS.includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

const note = (...children) => element("p", { class: "note" }, children);
const warning = (...children) => element("p", { class: "warning" }, children);
const small = (...children) => element("small", {}, children);
const swatch = (kind) => element("i", { class: `swatch ${kind.replace(" ", "-")}` });
const option = (value, text = value) => element("option", { value }, text);

function button(text, onClick, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, text);
  node.addEventListener("click", onClick);
  return node;
}

/** The first `labels` columns are text, and the rest numbers. */
function table(header, rows, labels = 1) {
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell, index) => element(tag, { class: index < labels ? "text" : "" }, cell)),
    );
  const body = element(
    "tbody",
    {},
    rows.map((cells) => row("td", cells)),
  );
  return element("div", { class: "scroll" }, element("table", {}, element("thead", {}, row("th", header)), body));
}

/** A table that starts with its first few items, and makes the others' rows when they are asked for. */
function growingTable(header, items, cellsOf, labels = 1) {
  const holder = element("div");
  const show = (length) => {
    const more = () => {
      show(length * 5);
      holder.querySelectorAll("tbody tr")[length].querySelector("a")?.focus();
    };
    const rest = items.length - length;
    const rows = items.slice(0, length).map(cellsOf);
    return fill(holder, table(header, rows, labels), rest > 0 && button(`Show more of ${whole(items.length)}`, more));
  };
  return show(8);
}

function moveTo(node) {
  node.scrollIntoView();
  node.focus({ preventScroll: true });
}
