// Folds optional sections down to their headings, in every chapter.
// Each can be opened, and opens for a link.
for (const choice of Book.all(".core-only")) {
  const skip = (skipped) => {
    choice.checked = skipped;
    for (const section of Book.all("[data-optional]")) section.classList.toggle("skipped", skipped);
  };
  for (const section of Book.all("[data-optional]")) {
    const button = Book.element("button", { className: "unskip" }, "Read this optional part");
    const heading = section.querySelector("h2, h3, h4");
    button.addEventListener("click", () => {
      section.classList.remove("skipped");
      heading.tabIndex = -1;
      heading.focus();
    });
    heading.after(button);
  }
  const restore = () => skip(Book.memory.get("core-only", "") ?? false);
  restore();
  choice.addEventListener("change", () => {
    Book.memory.set("core-only", choice.checked || undefined, "");
    skip(choice.checked);
  });
  document.addEventListener("book-forget", restore);
}
