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
 */

const GRID_ROW_HEIGHT = 26;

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
  /** @type {(title: string, field: "dso" | "file") => Column<Row>} */
  const column = (title, field) => ({
    title, help: "", style: "aside",
    value: (row) => routineOf(row)[field],
    cell: (row) => [clippedText("", routineOf(row)[field])],
  });
  return [column("Source file", "file"), column("Shared object", "dso")];
}

/** @template Row */
class Grid {
  /**
   * @param {Column<Row>[]} columns
   * @param {object} owner
   * @param {() => void} [owner.resort] sets the rows again, as the order has changed
   * @param {(row: Row) => void} [owner.activate] on a click or Enter
   * @param {(row: Row) => unknown} [owner.enter] on Enter alone
   * @param {(row: Row) => void} [owner.select] when the user moves to a row
   * @param {(row: Row) => void} [owner.annotate] on the key "a"
   * @param {(row: Row) => string} [owner.classOf]
   * @param {number} [owner.rowHeight]
   */
  constructor(columns, owner) {
    this.columns = columns;
    this.owner = owner;
    this.rowHeight = owner.rowHeight ?? GRID_ROW_HEIGHT;
    /** @type {Row[]} */
    this.rows = [];
    this.cursor = -1;
    this.sortColumn = columns[0];
    this.descending = true;
    this.head = element("div", "row head", ...columns.map((column) => this.heading(column)));
    this.head.setAttribute("role", "row");
    this.body = element("div", owner.activate ? "body active" : "body");
    this.body.style.setProperty("--row-height", `${this.rowHeight}px`);
    this.element = element("div", "grid", this.head, this.body);
    this.element.setAttribute("role", "grid");
    this.element.tabIndex = 0;
    this.element.addEventListener("scroll", () => this.draw());
    this.element.addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @param {Column<Row>} column */
  heading(column) {
    const heading = button(column.style, column.title, () => {
      const isNumber = column.style !== "main" && column.style !== "aside";
      this.descending = column === this.sortColumn ? !this.descending : isNumber;
      this.sortColumn = column;
      this.owner.resort?.();
    });
    heading.disabled = !this.owner.resort;
    heading.title = column.help;
    heading.setAttribute("role", "columnheader");
    return heading;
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
    const order = !this.owner.resort ? "none" : this.descending ? "descending" : "ascending";
    this.columns.forEach((column, i) => {
      this.head.children[i].setAttribute("aria-sort", column === this.sortColumn ? order : "none");
    });
    this.draw();
  }

  draw() {
    const first = Math.floor(this.element.scrollTop / this.rowHeight);
    const inSight = this.rows.slice(first, first + this.element.clientHeight / this.rowHeight + 2);
    this.body.style.paddingTop = `${first * this.rowHeight}px`;
    this.body.replaceChildren(...inSight.map((row, i) => this.line(row, first + i)));
  }

  /**
   * @param {Row} row
   * @param {number} position
   */
  line(row, position) {
    const className = `row ${this.owner.classOf?.(row) ?? ""}`;
    const line = element("div", className, ...this.columns.map((column) => {
      const cell = element("div", column.style, ...column.cell(row));
      cell.setAttribute("role", "gridcell");
      return cell;
    }));
    line.setAttribute("role", "row");
    line.setAttribute("aria-selected", String(position === this.cursor));
    line.addEventListener("click", () => {
      if (getSelection()?.type === "Range") return; // a name is being copied
      this.moveTo(position);
      this.owner.activate?.(row);
    });
    return line;
  }

  /** @param {number} position */
  moveTo(position) {
    this.cursor = Math.min(Math.max(position, 0), this.rows.length - 1);
    const top = this.cursor * this.rowHeight;
    const least = top + this.rowHeight + this.head.offsetHeight - this.element.clientHeight;
    this.element.scrollTop = Math.min(Math.max(this.element.scrollTop, least), top);
    this.draw();
    if (this.cursor >= 0) this.owner.select?.(this.rows[this.cursor]);
  }

  /** Chooses a row, or none for -1, and centres it if it is out of sight. @param {number} row */
  reveal(row) {
    const room = this.element.clientHeight - this.head.offsetHeight - this.rowHeight;
    const above = row * this.rowHeight - this.element.scrollTop;
    this.cursor = row;
    if (row >= 0 && (above < 0 || above > room)) this.element.scrollTop += above - room / 2;
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.target !== this.element) return;
    const row = this.rows[this.cursor];
    const page = Math.floor(this.element.clientHeight / this.rowHeight) - 2;
    const step = {
      ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
    }[event.key];
    if (step) this.moveTo(this.cursor + step);
    else if (row === undefined || event.ctrlKey || event.metaKey) return;
    else if (event.key === "Enter") (this.owner.enter ?? this.owner.activate)?.(row);
    else if (event.key === "a") this.owner.annotate?.(row);
    else return;
    event.preventDefault();
  }
}
