// The page's state, all of which is in its address, so that a link, a reload and Back work.

// These say what the sections above the answers show, and stay when a link is followed.
const VIEW_KEYS = ["show", "in", "sort", "first", "second"];
// Any key but these and those is a tag that the listed answers must have.
const LIST_KEYS = ["search", "task", "page", "answer"];

const address = () => new URLSearchParams(location.hash.slice(1));
const setting = (key) => address().get(key) ?? "";
const listFilter = () => [...address()].filter(([key]) => !VIEW_KEYS.includes(key) && !LIST_KEYS.includes(key));
const shownGroups = () => {
  const chosen = overview.groups.filter((group) => group.name === setting("show"));
  return chosen.length ? chosen : overview.groups;
};
const shownRuns = () => shownGroups().flatMap(runsOf);
const shownFilter = () => (shownGroups() === overview.groups ? [] : [["show", setting("show")]]);

function go(parameters, { replace = false } = {}) {
  const hash = `#${parameters}`;
  if (hash !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", hash);
  render();
}

/** An empty value removes its key. */
function change(changes, options) {
  const parameters = address();
  for (const [key, value] of Object.entries(changes)) value ? parameters.set(key, value) : parameters.delete(key);
  go(parameters, options);
}

const viewWith = (filter) =>
  new URLSearchParams([...[...address()].filter(([key]) => VIEW_KEYS.includes(key)), ...filter]);

// The link that was followed from each address, which gets the focus back after Back.
const followed = new Map();

/** A link to the answers that have these tags. No earlier filter survives it. */
function answersLink(tags, content, attributes = {}) {
  const filter = Object.entries(tags).map(([key, value]) => [key, printable(value)]);
  const link = element("a", { href: `#${viewWith(filter)}`, ...attributes }, content);
  link.filter = filter;
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    followed.set(location.hash, link);
    go(viewWith(filter));
    moveTo(byId("answers-section").firstElementChild);
  });
  return link;
}

function refreshLinks() {
  for (const link of document.querySelectorAll("a")) link.setAttribute("href", `#${viewWith(link.filter)}`);
}
