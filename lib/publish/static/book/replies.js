// Looks an answer up in the table of replies that Python made, as lib/display/replies.py does.
Book.replyTo = (() => {
  const DECIMAL = String.raw`([-+]?(?:\d+\.?\d*|\.\d+))(?:(?:e|[×x*]10\^)\(?([-+]?\d+)\)?)?`;
  const NUMBER = new RegExp(`^${DECIMAL}(?:/${DECIMAL})?(%?)$`, "i");
  const THOUSANDS = /(?<![\d.,])[1-9]\d{0,2}(?:[, ]\d{3})+(?!\d)/g;

  const within = (value, spans) => spans.some(([low, high]) => low <= value && value <= high);

  function unseal({ key, table }) {
    let state = key;
    const bytes = Uint8Array.from(atob(table), (character) => {
      state = (Math.imul(1664525, state) + 1013904223) >>> 0;
      return character.charCodeAt(0) ^ (state >>> 24);
    });
    return JSON.parse(new TextDecoder().decode(bytes));
  }

  function read(typed, part) {
    const text = typed.replace(/[⁻⁰¹²³⁴-⁹]+/g, "^$&").normalize("NFKC")
      .split(/[=≈~]/).pop().replace(/[−–]/g, "-").replaceAll("**", "^").replace(/\s+/g, " ");
    const grouped = text.replace(THOUSANDS, (digits) => digits.replace(/[, ]/g, ""));
    const decimal = text.replaceAll(",", ".");
    const readings = (part.whole ? [grouped, decimal] : [decimal, grouped])
      .map((spelling) => NUMBER.exec(spelling.replace(/(?<!\d) | (?!\d)/g, "")))
      .filter(Boolean)
      .map(([, top, topPower = 0, bottom = 1, bottomPower = 0, percent]) =>
        Number(`${top}e${topPower}`) / Number(`${bottom}e${bottomPower}`) / (percent ? 100 : 1));
    return readings.find((value) => within(value, [part.right])) ?? readings[0] ?? NaN;
  }

  function hint(value, part, words) {
    if (!Number.isFinite(value)) return words.unreadable;
    if (part.whole && !Number.isInteger(value)) return words.whole;
    return part.hints.find(([, spans]) => within(value, spans))?.[0] ?? words.wrong;
  }

  return (sealed, texts) => {
    const { rules, parts, words } = unseal(sealed);
    const values = texts.map((text, i) => read(text, parts[i]));
    const sorted = [...values].sort((a, b) => a - b);
    const fits = ({ spans, sort }) => (sort ? sorted : values).every((v, i) => within(v, spans[i]));
    const hints = values.flatMap((value, i) =>
      within(value, [parts[i].right])
        ? []
        : (parts.length > 1 ? `Part ${i + 1}: ` : "") + hint(value, parts[i], words));
    const message = rules.find(fits)?.reply || ["Not yet.", ...hints].join(" ");
    return { message, correct: message === words.correct };
  };
})();
