// Ranks the book's things for a query. It is loaded, with the index, at the first search.
Book.rank = (() => {
  // What a reader most often wants comes first among equal matches.
  const WEIGHT = { theorem: 1.6, definition: 1.7, term: 1.3, section: 1.2, proof: 0.6, source: 0.5, code: 0.6 };
  const [IN_TITLE, AS_PHRASE, BY_NUMBER, AS_PREFIX] = [6, 1.5, 100, 0.4];
  const LEAST_TO_CORRECT = 5; // letters; a shorter word is one slip from too many others
  const SHORT_FOR = { thm: "theorem", def: "definition", ex: "exercise", eq: "equation", fig: "figure", sec: "section" };
  const FILLERS = new Set("a an and are can do does for how in is my of on the to what why".split(" "));
  const stemmer = new PorterStemmer();
  const stems = new Map();

  const plain = (word) => word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

  // One form for a word's endings and for its British and American spellings.
  function stem(word) {
    if (!stems.has(word)) {
      const american = plain(word)
        .replace(/(?<=..[iy])[sz](e|ed|es|er|ers|ing|ation|ations)$/, "z") // and not "random"
        .replace(/(?<=...)our(?=(s|ed|ing|able|ite|hood|hoods)?$)/, "or")
        .replace(/^(cent|met|lit)re(s?)$/, "$1er$2")
        .replace(/^centr(ed|ing)$/, "center")
        .replace(/^scep/, "skep");
      stems.set(word, stemmer.stemWord(american));
    }
    return stems.get(word);
  }

  const wordsOf = (text) => text.match(Book.WORD) ?? [];
  const things = Book.searchIndex.flatMap((page) =>
    page.things.map(([kind, title, anchor, passages]) => ({
      page, kind, title, anchor, passages,
      titleStems: wordsOf(title).map(stem),
      passageStems: passages.map((passage) => wordsOf(passage).map(stem)),
    })));

  const vocabulary = [...stems].map(([word, its]) => [plain(word), its]);

  // Whether one letter more, fewer or changed, or a swap of neighbours, turns one word into the other.
  function isOneSlipFrom(a, b) {
    let same = 0;
    while (same < a.length && a[same] === b[same]) same++;
    const [x, y] = [a.slice(same), b.slice(same)];
    return [x.slice(1), x[1] + x[0] + x.slice(2)].includes(y) || [x, x.slice(1)].includes(y.slice(1));
  }

  // For each word of the query, how well each stem in the book matches it.
  function termsOf(query) {
    const all = wordsOf(query
      .replace(/\b(do|can) I\b/i, "")
      .replace(/\btype ([12])\b(?!\.\d)/i, (_, kind) => `type ${"I".repeat(kind)}`));
    const numbered = all.some((word) => /^\d/.test(word));
    const words = all.some((w) => !FILLERS.has(plain(w))) ? all.filter((w) => !FILLERS.has(plain(w))) : all;
    return words.map((word, i) => {
      const typed = plain(word);
      const exact = stem(numbered && Object.hasOwn(SHORT_FOR, typed) ? SHORT_FOR[typed] : word);
      const mayBeHalfTyped = i === words.length - 1 && /^\p{L}{3}/u.test(word);
      const near = vocabulary.filter(([known, its]) => its === exact || (mayBeHalfTyped && known.startsWith(typed)));
      if (!near.length && typed.length >= LEAST_TO_CORRECT && !/\d/.test(typed)) {
        return new Map(vocabulary.filter(([known]) => isOneSlipFrom(typed, known)).map(([, its]) => [its, 1]));
      }
      return new Map(near.map(([, its]) => [its, AS_PREFIX])).set(exact, 1);
    });
  }

  const strength = (term, list) => list.reduce((sum, each) => sum + (term.get(each) ?? 0), 0);
  const hasPhrase = (terms, list) =>
    terms.length > 1 && list.some((_, at) => terms.every((term, i) => term.has(list[at + i])));

  function score(thing, terms, query) {
    const { kind, titleStems, passageStems } = thing;
    const body = passageStems.flat();
    let total = 0;
    for (const term of terms) {
      const named = Math.min(1, strength(term, [stem(kind), ...titleStems]));
      const told = strength(term, body);
      if (!named && !told) return 0;
      total += IN_TITLE * named + told / (told + 1 + body.length / 100);
    }
    const name = titleStems.filter((each) => !/^\d/.test(each) && each !== stem(kind));
    const covered = name.filter((each) => terms.some((term) => term.has(each))).length;
    total *= (WEIGHT[kind] ?? 1) * (1 + covered / (name.length + 1));
    if ([titleStems, ...passageStems].some((list) => hasPhrase(terms, list))) total *= AS_PHRASE;
    if (kind === "code" && thing.title.endsWith(`.${query.trim()}`)) total *= AS_PHRASE;
    // "Theorem 4.5" means that result, whether it is called a theorem or a lemma.
    const number = titleStems.findIndex((each) => /^\d/.test(each));
    const label = [stem(kind), ...titleStems.slice(0, number + 1)];
    const isNamed = number >= 0 && terms.some((term) => term.has(titleStems[number]));
    if (isNamed && kind !== "proof" && terms.every((term) => strength(term, label))) total *= BY_NUMBER;
    return total;
  }

  // Each result has its thing, the passage that fits best, and a test for the words to mark.
  return (query) => {
    const terms = termsOf(query);
    const isWanted = (word) => terms.some((term) => term.has(stem(word)));
    const fit = (list) => terms.filter((term) => strength(term, list)).length + hasPhrase(terms, list);
    return things
      .map((thing) => ({ thing, score: terms.length && score(thing, terms, query) }))
      .filter((result) => result.score)
      .sort((a, b) => b.score - a.score)
      .map(({ thing }) => {
        const fits = thing.passageStems.map(fit);
        return { thing, passage: thing.passages[fits.indexOf(Math.max(...fits))] ?? "", isWanted };
      });
  };
})();
