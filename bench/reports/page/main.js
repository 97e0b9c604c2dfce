// Opening the page, and drawing again whatever a change of address touches.

const drawnFor = new Map();

/** What is not drawn again keeps its focus, and its rows that were unfolded. */
function drawIfChanged(part, ...inputs) {
  const state = JSON.stringify(inputs);
  if (drawnFor.get(part) === state) return;
  drawnFor.set(part, state);
  return part(...inputs);
}

let comparing; // the paired tests take a while

/** The page is busy until all of it shows its address, which it then names. */
async function render() {
  const [main, address] = [document.querySelector("main"), location.hash];
  main.ariaBusy = true;
  if (!kept.details && (setting("search") || setting("answer"))) await kept.unpackDetails();
  draw();
  await comparing;
  if (address !== location.hash) return;
  main.dataset.address = address;
  main.ariaBusy = false;
}

function draw() {
  const [show, scope, sort, first, second] = VIEW_KEYS.map(setting);
  const filters = [show, listFilter(), textFilter()];
  byId("group").value = shownFilter().length ? show : "";
  drawIfChanged(showLeaderboard, show, sort);
  drawIfChanged(showMistakes, show, scope);
  drawIfChanged(showCharts, show);
  comparing = drawIfChanged(showComparison, show, first, second) ?? comparing;
  drawIfChanged(refreshLinks, show, scope, sort, first, second);
  drawIfChanged(showFilters, filters);
  drawIfChanged(findAnswers, filters);
  drawIfChanged(showPage, currentPage(), filters);
  showOpenAnswer();
  for (const each of document.querySelector("nav").children) each.hidden = each.section.hidden;
}

/** Go to what a shared address is about. */
function moveToSubject() {
  const isListing = listFilter().length || textFilter().length || setting("page");
  const section = isListing ? "answers" : setting("second") ? "compare" : setting("in") ? "mistakes" : null;
  const subject = document.querySelector(".answer[open] > summary") ?? byId(`${section}-section`)?.firstElementChild;
  if (subject) moveTo(subject);
}

function listen() {
  const on = (id, handle) => byId(id).addEventListener("input", (event) => handle(event.target.value));
  on("group", (show) => go(new URLSearchParams(show ? { show } : {})));
  on("scope", (scope) => change({ in: scope }));
  on("first", (first) => change({ first }));
  on("second", (second) => change({ second }));
  on("verdict", (verdict) => changeFilter({ verdict }));
  on("run", (run) => changeFilter({ run }));
  // A search is one step of the history, and not one for each letter.
  on("search", (search) => changeFilter({ search }, { replace: Boolean(search && setting("search")) }));
  addEventListener("hashchange", async () => {
    await render();
    const link = followed.get(location.hash);
    if (link?.isConnected) link.focus();
    else moveToSubject();
  });
}

async function openPage() {
  const [ofCounts, ofAnswers] = await Promise.all([unpack("counts-data"), unpack("answers-data")]);
  [counts, kept] = [new Counts(ofCounts), new Answers(ofAnswers)];
  fill(
    byId("group"),
    option("", "everything"),
    overview.groups.map((group) => option(group.name)),
  );
  byId("group").parentElement.hidden = overview.groups.length < 2;
  fill(
    byId("footnotes"),
    overview.footnotes.map((text) => element("p", {}, text)),
  );
  fill(
    document.querySelector("nav"),
    [...document.querySelectorAll("section")].map((section) => {
      const heading = section.firstElementChild;
      return Object.assign(
        button(heading.textContent, () => moveTo(heading)),
        { section },
      );
    }),
  );
  listen();
  await render();
  moveToSubject();
  // A reader who has come to the list will soon open an answer.
  const watcher = new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && kept.unpackDetails());
  watcher.observe(byId("answers-section"));
}

openPage().catch((error) => {
  fill(
    document.querySelector("main"),
    warning(`The page could not be opened: ${error}. The CSV files beside it have its figures.`),
  );
  throw error;
});
