// The warehouse's rows that a page shows, each table with the SQL that gives them.
"use strict";

const tables = {};

class Table {
  constructor(name, query, conditions, columns, rows) {
    Object.assign(this, { name, query, conditions, columns, rows });
  }

  /** The rows with these values. The SQL gains the same conditions. */
  where(values) {
    let { rows } = this;
    for (const [name, value] of Object.entries(values)) {
      rows = rows.filter((row) => row[name] === value);
    }
    return new Table(this.name, this.query, { ...this.conditions, ...values }, this.columns, rows);
  }

  get sql() {
    const tests = Object.entries(this.conditions).map(
      ([name, value]) => `${name} = ${literal(value)}`,
    );
    return this.query.replaceAll("$rows", () => tests.join(" and ") || "true");
  }

  get csv() {
    return csvOf(this.columns, this.rows);
  }
}

/** Called by the scripts in tables/. `shared` holds the columns that are the same in every row. */
function addTable(name, query, shared, columns) {
  const rows = [];
  for (const [column, held] of Object.entries(columns)) {
    const values = held.codes?.map((code) => held.values[code - 1] ?? null) ?? held;
    values.forEach((value, place) => ((rows[place] ??= { ...shared })[column] = value));
  }
  const shown = Object.keys({ ...shared, ...columns }).filter((column) => column[0] !== "_");
  tables[name] = new Table(name, query, shared, shown, rows);
}

function literal(value) {
  return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value);
}

function csvOf(columns, rows) {
  const cells = (row) => columns.map((name) => spreadsheetSafe(row[name]));
  return `${d3.csvFormatRows([columns, ...rows.map(cells)])}\n`;
}

function spreadsheetSafe(value) {
  return typeof value === "string" && /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
}
