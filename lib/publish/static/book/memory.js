// Remembers a reader's work on this page, in the browser's own storage and nowhere else.
Book.memory = (() => {
  const prefix = `bayes-course:${Book.root.pathname}:`;
  const FORGET = "book-forget";
  const read = (page) => JSON.parse(localStorage.getItem(prefix + page)) ?? {};

  // Storage may be full or turned off; the page then works without a memory.
  function attempt(job) {
    try {
      return job();
    } catch {
      return undefined;
    }
  }

  function forget(wholeBook) {
    const ours = (key) => (wholeBook ? key.startsWith(prefix) : key === prefix + Book.page);
    attempt(() => Object.keys(localStorage).filter(ours).forEach((key) => localStorage.removeItem(key)));
    document.dispatchEvent(new Event("book-forget"));
    if (wholeBook && location.protocol === "file:" && navigator.userAgent.includes("Firefox")) {
      forgetPageByPage();
    }
  }

  // Firefox gives each local file a storage of its own, so every page must clear its own.
  function forgetPageByPage() {
    for (const { href } of document.querySelectorAll(".bd-docs-nav a.internal:not(.current)")) {
      const onload = ({ target }) => target.remove();
      document.body.append(Book.element("iframe", { name: FORGET, src: href, hidden: true, onload }));
    }
  }
  if (window.name === FORGET && location.protocol === "file:") forget(false);

  return {
    // A name that outlasts edits elsewhere: the nearest label, and a place among the like there.
    nameOf(element, like) {
      const home = element.closest("[id]");
      return `${home.id} ${like} ${[...home.querySelectorAll(like)].indexOf(element)}`;
    },
    // The page "" stands for the whole book.
    get: (name, page = Book.page) => attempt(() => read(page))?.[name],
    set: (name, value, page = Book.page) =>
      attempt(() => {
        const work = JSON.stringify({ ...read(page), [name]: value });
        if (work === "{}") localStorage.removeItem(prefix + page);
        else localStorage.setItem(prefix + page, work);
      }),
    forget,
  };
})();
