// What is hard to read on the page as it stands: text that overlaps other text, is too faint, or widens the page.
() => {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const luminance = (colour) => {
    const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = channels(colour).map((value) => linear(value / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const background = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return channels(colour)[3] === 0 ? background(node.parentElement) : colour;
  };
  const contrast = (node) => {
    const style = getComputedStyle(node);
    const pair = [node instanceof SVGElement ? style.fill : style.color, background(node)].map(luminance);
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  };

  const faults = document.documentElement.scrollWidth > innerWidth ? ["the page is wider than the window"] : [];
  const boxes = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement: holder } = texts.currentNode;
    if (!data.trim() || !holder.checkVisibility() || holder.closest("select, title")) continue;
    if (contrast(holder) < 4.5) faults.push(`faint: ${data}`);
    const range = new Range();
    range.selectNode(texts.currentNode);
    const frame = (holder.closest(".question, .scroll") ?? document.documentElement).getBoundingClientRect();
    for (const { left, top, right, bottom } of range.getClientRects()) {
      boxes.push({
        range,
        data,
        left,
        top,
        right: Math.min(right, frame.right),
        bottom: Math.min(bottom, frame.bottom),
      });
    }
  }
  const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
  boxes.forEach((a, index) => {
    const covers = (b) => a.range !== b.range && shared(a, b, "top", "bottom") > 1 && shared(a, b, "left", "right") > 1;
    faults.push(
      ...boxes
        .slice(index + 1)
        .filter(covers)
        .map((b) => `${a.data} overlaps ${b.data}`),
    );
  });
  return { faults, checked: boxes.length };
};
