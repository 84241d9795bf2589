// Answer boxes. Each version of an exercise (see practice.js) has its own data-answer and memory.
for (const box of Book.all(".answer-box")) {
  const name = () => Book.memory.nameOf(box, "form") + (Number(box.dataset.version) ? ` ${box.dataset.version}` : "");
  const fields = [...box.querySelectorAll("input")];
  const texts = () => fields.map((field) => field.value);

  const show = (message, verdict = "") => {
    box.querySelector("[role=status]").textContent = message;
    box.dataset.verdict = verdict;
    box.dispatchEvent(new Event("book-answer", { bubbles: true }));
  };
  const check = () => {
    if (texts().some((text) => !text.trim())) {
      return show(`Not answered yet: fill in ${fields.length > 1 ? "every" : "the"} field.`);
    }
    const { message, correct } = Book.replyTo(JSON.parse(box.dataset.answer), texts());
    // A notebook numbers the parts; here each has a name.
    const named = message.replace(/ Part (\d+):/g, (_, part) => `\n${fields[part - 1].labels[0].textContent}:`);
    show(named, correct ? "right" : "wrong");
  };

  const restore = () => {
    const kept = Book.memory.get(name());
    fields.forEach((field, i) => (field.value = kept?.texts[i] ?? ""));
    if (kept?.checked) check();
  };
  restore();
  box.addEventListener("book-version", () => {
    show("");
    restore();
  });

  box.addEventListener("submit", (event) => {
    event.preventDefault();
    Book.memory.set(name(), { texts: texts(), checked: true });
    check();
  });
  box.addEventListener("input", () => {
    Book.memory.set(name(), { texts: texts(), checked: false });
    show("");
  });
  document.addEventListener("book-forget", () => {
    box.reset();
    show("");
  });
}
