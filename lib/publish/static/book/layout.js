// A page first lays out only what is on the screen (see pages.css). This lays out the rest, a
// little at a time, and then marks whatever is too wide and must be scrolled sideways.
(() => {
  const BLOCKS_AT_ONCE = 12; // few enough that a slow phone still answers a touch
  const page = document.documentElement;
  const scrollers = "div.math, p, li, dd, pre, .text_html, .pst-scrollable-table-container";

  function markCut(box) {
    box.classList.toggle("more-left", box.scrollLeft > 1);
    box.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  }

  function findScrollers(within) {
    const wide = (box) => box.scrollWidth > box.clientWidth && getComputedStyle(box).overflowX !== "visible";
    const boxes = [within, ...within.querySelectorAll(scrollers)].filter((box) => box.matches(scrollers));
    for (const box of boxes.filter((each) => each.matches(".more-left, .more-right") || wide(each))) {
      box.tabIndex = 0;
      box.onscroll = () => markCut(box);
      markCut(box);
    }
  }
  Book.findScrollers = findScrollers;

  addEventListener("load", async () => {
    await document.fonts.ready;
    const distance = (block) => Math.abs(block.getBoundingClientRect().top);
    const blocks = Book.all("section > :not(section, span)")
      .map((block) => [distance(block), block])
      .sort(([a], [b]) => a - b)
      .map(([, block]) => block);
    while (blocks.length) {
      await new Promise((resume) => setTimeout(resume));
      const some = blocks.splice(0, BLOCKS_AT_ONCE);
      for (const block of some) block.classList.add("laid-out");
      some.forEach(findScrollers);
    }
    const article = document.querySelector(".bd-article");
    const resized = new ResizeObserver(() => findScrollers(article));
    if (article) resized.observe(article); // the window has changed, or a fold has opened
    if (article) document.fonts.addEventListener("loadingdone", () => findScrollers(article));
    page.dataset.ready = "true";
  });
})();
