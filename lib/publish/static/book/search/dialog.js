// Search as one types, in the theme's dialog and on the search page.
(() => {
  const [SHOWN, BEFORE, LENGTH] = [40, 60, 220]; // results; characters of an excerpt
  const FILES = ["searchindex.js", "_static/stemmer/base-stemmer.js", "_static/stemmer/porter-stemmer.js",
    "_static/book/search/ranking.js"];
  const form = document.querySelector(".search-page form") ?? document.querySelector("#pst-search-dialog form");
  if (!form) return;
  const field = form.elements.q;
  const status = Book.element("p", { role: "status" });
  const list = Book.element("ol");
  form.after(Book.element("div", { id: "search-results" }, status, list));

  async function loadIndex() {
    for (const file of FILES) await Book.load(file);
  }

  function excerpt(passage, isWanted) {
    const first = [...passage.matchAll(Book.WORD)].find(([word]) => isWanted(word))?.index ?? 0;
    const start = first > LENGTH - BEFORE ? passage.indexOf(" ", first - BEFORE) + 1 : 0;
    const from = start > first ? first : start;
    const end = passage.indexOf(" ", from + LENGTH);
    return (from ? "… " : "") + (end < 0 ? passage.slice(from) : `${passage.slice(from, end)} …`);
  }

  function row({ thing, passage, isWanted }) {
    const words = new Set(`${thing.title} ${passage}`.match(Book.WORD)?.filter(isWanted));
    const url = new URL(thing.page.url, Book.root);
    url.searchParams.set("highlight", [...words].join(" "));
    url.hash = thing.anchor;
    return Book.element("li", {},
      Book.element("a", { href: url }, ...Book.marked(thing.title, isWanted)),
      Book.element("span", { className: "search-where" }, thing.page.title),
      Book.element("p", { className: "context" }, ...Book.marked(excerpt(passage, isWanted), isWanted)));
  }

  async function search() {
    try {
      await loadIndex();
    } catch {
      status.textContent = "The index did not load. Check the connection, and search again.";
      return;
    }
    const results = Book.rank(field.value);
    list.replaceChildren(...results.slice(0, SHOWN).map(row));
    const count = results.length > SHOWN ? `The best ${SHOWN} of ${results.length}` : results.length;
    const report = results.length ? `${count} found.` : "Nothing has all of these words; try fewer.";
    status.textContent = field.value.trim() ? report : "";
  }

  field.addEventListener("input", search);
  form.parentElement.addEventListener("keydown", (event) => {
    const stops = [field, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  });
  // A result may lie on this very page, which then stays.
  list.addEventListener("click", ({ target }) => target.closest("a")?.closest("dialog")?.close());

  if (form.closest(".search-page")) {
    field.value = new URLSearchParams(location.search).get("q") ?? "";
    field.addEventListener("input", () => {
      history.replaceState(history.state, "", `?${new URLSearchParams({ q: field.value })}`);
    });
    field.focus();
    search();
  }
})();
