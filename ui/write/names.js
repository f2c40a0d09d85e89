// Searching names and fitting them to their room, alike in the page and in the pictures.
"use strict";

/**
 * "text" is a whole name, and /text/ a regular expression. Other text is sought anywhere and in
 * either case, and is taken as a regular expression if no name holds it as it stands.
 * @param {string} query
 * @param {string[]} names
 * @returns {boolean[] | null} for each name; null without a query
 * @throws {SyntaxError} for a wrong expression between slashes
 */
function searchNames(query, names) {
  const text = query.trim();
  const inner = text.slice(1, -1);
  const matching = (/** @type {RegExp} */ pattern) => names.map((name) => pattern.test(name));
  if (!text) return null;
  if (/^".+"$/.test(text)) return names.map((name) => name === inner);
  if (/^\/.+\/$/.test(text)) return matching(new RegExp(inner));
  const lower = text.toLowerCase();
  const found = names.map((name) => name.toLowerCase().includes(lower));
  try {
    return found.includes(true) ? found : matching(new RegExp(text, "i"));
  } catch {
    return found; // it was a name, such as "operator[](int"
  }
}

/**
 * @param {string} name
 * @param {number} kept levels of template arguments
 */
function elideTemplates(name, kept) {
  let [depth, text] = [0, ""];
  for (const token of name.split(/(operator(?:<=>|<<|>>|->|<|>)|->|<|>)/)) {
    if (token === ">") depth--;
    if (depth <= kept) text += token;
    if (token === "<" && depth++ === kept) text += "…";
  }
  return depth ? name : text;
}

/**
 * Template arguments go first, the deepest first, and then the scopes. What is left is the
 * function's own name, which tells most.
 * @param {string} name
 * @param {number} columns
 */
function shortenName(name, columns) {
  let text = name;
  // Rust's "<Type as Trait>::method" would be left with next to nothing.
  for (let kept = 3; text.length > columns && kept >= Number(name[0] === "<"); kept--) {
    text = elideTemplates(name, kept);
  }
  if (text.length <= columns) return text;
  text = text.replace(/(?<=[\w>])\((?:[^()]|\([^()]*\)){2,}\)/g, "(…)");
  if (text.length <= columns) return text;
  const scope = text.lastIndexOf("::");
  const own = scope < 0 ? 0 : scope + 2;
  const fits = text.length - own < columns;
  const tail = [...fits ? `…${text.slice(1 - columns).replace(/^…/, "")}` : text.slice(own)];
  return tail.length <= columns ? tail.join("") : `${tail.slice(0, columns - 1).join("")}…`;
}

/**
 * As shortenName(), but any room that is left goes to the start of the last template arguments.
 * @param {string} name
 * @param {number} columns
 */
function fitName(name, columns) {
  const brief = shortenName(name, columns);
  const [at, room] = [brief.lastIndexOf("<…>"), columns - brief.length];
  if (at < 0 || room < 6 || brief !== elideTemplates(name, 0)) return brief;
  const lists = elideTemplates(name, 1).match(/<(?:<…>|[^<>])*>/g);
  return brief.slice(0, at + 1) + (lists?.at(-1)?.slice(1, -1).slice(0, room) ?? "")
    + brief.slice(at + 1);
}

/**
 * For a name that would be shortened to the same text as others: also shows where it differs from
 * the most similar of them.
 * @param {string} name
 * @param {string[]} others
 * @param {number} columns
 */
function shortenApart(name, others, columns) {
  let at = 0;
  for (const other of others.filter((text) => text !== name)) {
    let same = 0;
    while (same < name.length && name[same] === other[same]) same++;
    at = Math.max(at, same);
  }
  const head = shortenName(name, Math.floor(columns * 0.55));
  const room = Math.max(columns - head.length - 3, 2);
  const word = /\w*$/.exec(name.slice(Math.max(at - (room >> 1), 0), at))?.[0] ?? "";
  const from = at - word.length;
  return `${head} …${name.slice(from, from + room)}${from + room < name.length ? "…" : ""}`;
}
