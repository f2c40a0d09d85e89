// A table of any length, of which only the rows in sight exist as elements.

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} help
 * @property {"share" | "compared" | "count" | "main" | "aside"} style
 * @property {(row: Row) => (Node | string)[]} cell
 * @property {(row: Row) => number | string} value to sort by
 */

const GRID_ROW_HEIGHT = 26; // as in page.css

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
   * @param {() => void} owner.resort sets the rows again, as the order has changed
   * @param {(row: Row) => void} [owner.activate] on a click or Enter
   */
  constructor(columns, owner) {
    this.columns = columns;
    this.owner = owner;
    /** @type {Row[]} */
    this.rows = [];
    this.cursor = -1;
    this.sortColumn = columns[0];
    this.descending = true;
    this.head = element("div", "row head", ...columns.map((column) => this.heading(column)));
    this.head.setAttribute("role", "row");
    this.body = element("div", owner.activate ? "body active" : "body");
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
      this.owner.resort();
    });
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
    this.body.style.height = `${rows.length * GRID_ROW_HEIGHT}px`;
    const order = this.descending ? "descending" : "ascending";
    this.columns.forEach((column, i) => {
      this.head.children[i].setAttribute("aria-sort", column === this.sortColumn ? order : "none");
    });
    this.draw();
  }

  draw() {
    const first = Math.floor(this.element.scrollTop / GRID_ROW_HEIGHT);
    const inSight = this.rows.slice(first, first + this.element.clientHeight / GRID_ROW_HEIGHT + 2);
    this.body.style.paddingTop = `${first * GRID_ROW_HEIGHT}px`;
    this.body.replaceChildren(...inSight.map((row, i) => this.line(row, first + i)));
  }

  /**
   * @param {Row} row
   * @param {number} position
   */
  line(row, position) {
    const line = element("div", "row", ...this.columns.map((column) => {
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
    const top = this.cursor * GRID_ROW_HEIGHT;
    const least = top + GRID_ROW_HEIGHT + this.head.offsetHeight - this.element.clientHeight;
    this.element.scrollTop = Math.min(Math.max(this.element.scrollTop, least), top);
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.target !== this.element) return;
    const row = this.rows[this.cursor];
    if (event.key === "ArrowDown") this.moveTo(this.cursor + 1);
    else if (event.key === "ArrowUp") this.moveTo(this.cursor - 1);
    else if (event.key === "Enter" && row !== undefined) this.owner.activate?.(row);
    else return;
    event.preventDefault();
  }
}
