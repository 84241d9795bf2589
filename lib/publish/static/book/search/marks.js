// Marks words in a text, for search results and for the page on which one lands.
Book.WORD = /\p{N}+(?:\.\p{N}+)+|[\p{L}\p{N}\p{M}]+/gu;

// The text as strings, with a <mark> for each word that is wanted.
Book.marked = (text, isWanted) => {
  const pieces = [];
  let end = 0;
  for (const { 0: word, index } of text.matchAll(Book.WORD)) {
    if (!isWanted(word)) continue;
    pieces.push(text.slice(end, index), Book.element("mark", { className: "highlighted" }, word));
    end = index + word.length;
  }
  return [...pieces, text.slice(end)];
};

// Mark the words in one thing of the page, and return the first mark of its best passage.
Book.markWords = (thing, words) => {
  const others = "section, .box, .cell, dl, .chapter-guide, .chapter-links";
  const blocks = thing.matches("section")
    ? [...thing.children].filter((block) => !block.matches(others))
    : [thing, ...(thing.matches("dt") ? [thing.nextElementSibling] : [])];
  const passages = new Map();
  for (const block of blocks) {
    const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
      const home = text.parentElement;
      const fold = home.closest("details");
      if (home.closest("mjx-container, svg, script, form") || (fold && fold !== thing)) continue;
      const pieces = Book.marked(text.data, (word) => words.includes(word));
      if (pieces.length === 1) continue;
      const passage = home.closest("p, li, tr") ?? block;
      passages.set(passage, [...(passages.get(passage) ?? []), ...pieces.filter((p) => p.nodeType)]);
      text.replaceWith(...pieces);
    }
  }
  const variety = (marks) => new Set(marks.map((m) => m.textContent.toLowerCase().slice(0, 5))).size;
  return [...passages.values()].sort((a, b) => variety(b) - variety(a))[0]?.[0];
};
