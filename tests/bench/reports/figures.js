// Every figure of a part of the page, by the labels that a reader sees, with the answers that a click on it lists.
(selector) => {
  const all = (root, wanted) => [...root.querySelectorAll(wanted)];
  const button = (root, text) => all(root, "button").find((each) => each.textContent.startsWith(text));
  const label = (node) => {
    const copy = (node.querySelector(".narrow") ?? node).cloneNode(true);
    for (const each of all(copy, ".run-note, b")) each.remove();
    return copy.textContent.replace(/\s+/g, " ").replace(" (incomplete)", "").trim();
  };
  const listedBy = (link) => {
    link.click();
    const listed = [];
    for (let next = true; next; next?.click()) {
      listed.push(...all(document, ".answer").map((row) => row.dataset.answer));
      next = button(document.getElementById("pages"), "Next");
    }
    return { listed, said: document.getElementById("count").textContent };
  };

  const part = document.querySelector(selector);
  while (button(part, "Show more")) button(part, "Show more").click();
  return all(part, "a").map((link) => {
    const [cell, bar] = [link.closest("td"), link.closest(".bar-row")];
    const [row, holder] = [cell?.parentElement, link.closest(".ranking, .run-table, figure")];
    const place = cell
      ? [label(row.querySelector(".name") ?? row.cells[0]), label(row.closest("table").rows[0].cells[cell.cellIndex])]
      : bar
        ? [label(bar.firstElementChild), link.title.split(":")[0] + (link.textContent ? "" : " bar")]
        : ["total", String(all(link.parentElement, "a").indexOf(link))];
    const title = holder?.querySelector("h3").firstChild.textContent.trim() ?? "";
    return { place: [title, ...place], text: link.textContent || link.style.flexGrow, ...listedBy(link) };
  });
};
