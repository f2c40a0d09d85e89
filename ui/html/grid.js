// A table of any length, of which only the rows in sight exist as elements.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} help
 * @property {"share" | "compared" | "count" | "main" | "aside"
 *   | "heat" | "number" | "address" | "text"} style
 * @property {(row: Row) => (Node | string)[]} cell
 * @property {(row: Row) => number | string} value to sort by
 * @property {number} [spare] where names lack room, the highest of these gives way first
 */

const GRID_ROW_HEIGHT = 26;
const LEAST_NAME_WIDTH = 340;

/** A percentage above a bar. @param {number} share */
function shareCell(share) {
  const bar = element("span", share ? "bar" : "bar zero", percentText(share));
  bar.style.setProperty("--share", `${share * 100}%`);
  return [bar];
}

/**
 * The columns that say where a row's routine is.
 * @template Row
 * @param {(row: Row) => Routine} routineOf
 * @returns {Column<Row>[]}
 */
function originColumns(routineOf) {
  /** @type {(title: string, field: "dso" | "file", spare: number) => Column<Row>} */
  const column = (title, field, spare) => ({
    title, help: "", style: "aside", spare,
    value: (row) => routineOf(row)[field],
    cell: (row) => [clippedText("", routineOf(row)[field])],
  });
  return [column("Source file", "file", 8), column("Shared object", "dso", 6)];
}

/** @template Row */
class Grid {
  /**
   * @param {string} title
   * @param {Column<Row>[]} columns
   * @param {object} owner
   * @param {(sort: string) => void} [owner.resort] given the order as the state has it
   * @param {(row: Row) => void} [owner.activate] on a click or Enter
   * @param {(row: Row) => unknown} [owner.enter] on Enter alone
   * @param {(row: Row) => void} [owner.select] when the user moves to a row
   * @param {(row: Row) => void} [owner.annotate] on the key "a"
   * @param {(row: Row, point: {x: number, y: number}) => void} [owner.menu]
   * @param {(row: Row) => string} [owner.classOf]
   * @param {(row: Row) => {level: number, isOpen?: boolean}} [owner.placeOf] in a tree
   * @param {number} [owner.rowHeight]
   */
  constructor(title, columns, owner) {
    this.id = `row-${tagOf(title)}`;
    this.columns = columns;
    this.owner = owner;
    this.rowHeight = owner.rowHeight ?? GRID_ROW_HEIGHT;
    /** @type {Row[]} */
    this.rows = [];
    this.cursor = -1;
    this.sortColumn = columns[0];
    this.descending = true;
    this.headings = columns.map((column, i) => this.heading(column, i + 1));
    this.head = described(element("div", "row head", ...this.headings),
      { role: "row", "aria-rowindex": 1 });
    this.body = element("div", owner.activate ? "body active" : "body");
    this.body.style.setProperty("--row-height", `${this.rowHeight}px`);
    this.element = described(element("div", "grid", this.head, this.body),
      { role: owner.placeOf ? "treegrid" : "grid", tabindex: 0, "aria-label": title });
    this.element.addEventListener("scroll", () => this.draw());
    this.element.addEventListener("keydown", (event) => this.onKey(event));
  }

  /**
   * @param {Column<Row>} column
   * @param {number} number
   */
  heading(column, number) {
    const { resort } = this.owner;
    const label = !resort ? column.title : button("", column.title, () => {
      const isNumber = column.style !== "main" && column.style !== "aside";
      const descending = column === this.sortColumn ? !this.descending : isNumber;
      resort(String(descending ? -number : number));
    });
    return described(element("div", column.style, label),
      { role: "columnheader", title: column.help });
  }

  /** @param {string} sort as the state has it */
  setOrder(sort) {
    const column = this.columns[Math.abs(Number(sort)) - 1];
    this.sortColumn = column ?? this.columns[0];
    this.descending = !column || Number(sort) < 0;
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[this.columns.indexOf(this.sortColumn)]
      .setAttribute("aria-sort", this.descending ? "descending" : "ascending");
  }

  /** A copy in the chosen order. @param {Row[]} rows */
  sorted(rows) {
    const { value } = this.sortColumn;
    const sign = this.descending ? -1 : 1;
    return [...rows].sort((a, b) => value(a) > value(b) ? sign : value(a) < value(b) ? -sign : 0);
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.cursor = Math.min(this.cursor, rows.length - 1);
    // The old rows and padding would hold the scroll position beyond the new end.
    this.body.replaceChildren();
    this.body.style.paddingTop = "0";
    this.body.style.height = `${rows.length * this.rowHeight}px`;
    this.element.setAttribute("aria-rowcount", String(rows.length + 1));
    this.makeRoom();
    this.draw();
  }

  /** Leaves out columns until names have room. The foot of the page still tells them all. */
  makeRoom() {
    const { columns, headings } = this;
    const names = headings[columns.findIndex(({ style }) => style === "main")];
    const { clientWidth } = this.element;
    const least = Math.max(Math.min(LEAST_NAME_WIDTH, 0.55 * clientWidth), clientWidth / 2);
    const kept = this.owner.resort && this.sortColumn;
    const spares = columns.filter((column) => column.spare && column !== kept)
      .reverse().sort((a, b) => Number(b.spare) - Number(a.spare));
    for (const heading of headings) heading.hidden = false;
    for (const column of spares) {
      if (names.offsetWidth < least) headings[columns.indexOf(column)].hidden = true;
    }
  }

  draw() {
    const first = Math.floor(this.element.scrollTop / this.rowHeight);
    const inSight = this.rows.slice(first, first + this.element.clientHeight / this.rowHeight + 2);
    const lines = inSight.map((row, i) => this.line(row, first + i));
    this.body.style.paddingTop = `${first * this.rowHeight}px`;
    this.body.replaceChildren(...lines);
    if (this.owner.placeOf) this.indent(lines);
    fitNames([...this.body.querySelectorAll(".name")]);
    const chosen = lines[this.cursor - first];
    if (chosen) this.element.setAttribute("aria-activedescendant", chosen.id);
    else this.element.removeAttribute("aria-activedescendant");
  }

  /** By rank among the levels in sight, so that any depth fits. @param {HTMLElement[]} lines */
  indent(lines) {
    const own = lines.map((line) => Number(line.getAttribute("aria-level")));
    const levels = [...new Set(own)].sort((a, b) => a - b);
    const room = Number(this.head.querySelector(".main")?.clientWidth) * 0.3;
    const step = Math.min(12, room / levels.length);
    lines.forEach(({ style }, i) =>
      style.setProperty("--indent", `${levels.indexOf(own[i]) * step}px`));
  }

  /**
   * @param {Row} row
   * @param {number} position
   */
  line(row, position) {
    const { classOf, placeOf, menu, activate } = this.owner;
    const cells = this.columns.map((column, i) => Object.assign(
      described(element("div", column.style, ...column.cell(row)), { role: "gridcell" }),
      { hidden: this.headings[i].hidden }));
    const line = described(element("div", `row ${classOf?.(row) ?? ""}`, ...cells), {
      role: "row", id: `${this.id}-${position}`, "aria-rowindex": position + 2,
      "aria-selected": position === this.cursor,
      "aria-level": placeOf?.(row).level, "aria-expanded": placeOf?.(row).isOpen,
    });
    line.addEventListener("click", () => {
      if (getSelection()?.type === "Range") return; // a name is being copied
      this.moveTo(position);
      activate?.(row);
    });
    if (!menu) return line;
    /** @param {MouseEvent} event */
    const openMenu = (event) => {
      event.preventDefault();
      this.focus();
      this.moveTo(position);
      menu(row, event);
    };
    line.querySelector(".main")?.append(described(link("more", "⋯", openMenu),
      { role: "button", title: "Focus, hide and more (key: m)", "aria-label": "Menu" }));
    line.addEventListener("contextmenu", openMenu);
    return line;
  }

  /** The chosen row in full, at the foot of the page. */
  tell() {
    const row = this.rows[this.cursor];
    const names = this.columns.find(({ style }) => style === "main");
    if (row === undefined || !names) return;
    const facts = this.columns.filter((column) => column !== names).flatMap(({ title, cell }) => {
      const text = element("span", "", ...cell(row)).textContent;
      return text ? [`${title} ${text}`] : [];
    });
    const level = this.owner.placeOf?.(row).level;
    tell(element("b", "", String(names.value(row))), ...facts, ...level ? [`Depth ${level}`] : []);
  }

  /** @param {number} position */
  moveTo(position) {
    this.cursor = Math.min(Math.max(position, 0), this.rows.length - 1);
    const top = this.cursor * this.rowHeight;
    const least = top + this.rowHeight + this.head.offsetHeight - this.element.clientHeight;
    this.element.scrollTop = Math.min(Math.max(this.element.scrollTop, least), top);
    this.draw();
    this.tell();
    if (this.cursor >= 0) this.owner.select?.(this.rows[this.cursor]);
  }

  /** Chooses a row, or none for -1, and centres it if it is out of sight. @param {number} row */
  reveal(row) {
    const room = this.element.clientHeight - this.head.offsetHeight - this.rowHeight;
    const above = row * this.rowHeight - this.element.scrollTop;
    this.cursor = row;
    if (row >= 0 && (above < 0 || above > room)) this.element.scrollTop += above - room / 2;
    this.draw();
    this.tell();
  }

  focus() {
    this.element.focus();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.target !== this.element || event.altKey) return;
    const row = this.rows[this.cursor];
    const page = Math.floor(this.element.clientHeight / this.rowHeight) - 2;
    const step = {
      ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
    }[event.key];
    if (step) this.moveTo(this.cursor + step);
    else if (row === undefined || event.ctrlKey || event.metaKey) return;
    else if (event.key === "Enter") (this.owner.enter ?? this.owner.activate)?.(row);
    else if (event.key === "a") this.owner.annotate?.(row);
    else if (asksForMenu(event) && this.owner.menu) {
      this.reveal(this.cursor);
      const box = this.body.querySelector("[aria-selected=true] .main")?.getBoundingClientRect();
      this.owner.menu(row, { x: box?.left ?? 0, y: box?.bottom ?? 0 });
    } else return;
    event.preventDefault();
  }
}
