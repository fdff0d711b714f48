"use strict";
const byId = (id) => document.getElementById(id);
const suite = JSON.parse(byId("suite").textContent);
const table = byId("rows");
let columns = [];

function offerPages(select, count, size) {
  select.replaceChildren();
  for (let start = 0; start < count; start += size) {
    select.add(new Option(`${start + 1}–${Math.min(count, start + size)} of ${count}`, start));
  }
}

function addCells(line, tag, texts) {
  for (const text of texts) {
    line.appendChild(document.createElement(tag)).textContent = text;
  }
}

function draw() {
  const [top, left] = ["row-page", "column-page"].map((id) => Number(byId(id).value));
  const shown = columns.slice(left, left + suite.width);
  const header = table.tHead.rows[0];
  header.replaceChildren(header.cells[0], header.cells[1]);
  addCells(header, "th", shown.map((column) => suite.names[column]));
  table.tBodies[0].replaceChildren();
  suite.rows.slice(top, top + suite.height).forEach((packed, offset) => {
    const row = packed.split(" ");
    const note = suite.notes[top + offset];
    const line = table.tBodies[0].insertRow();
    line.classList.toggle("invalid", note === "invalid");
    addCells(line, "th", [top + offset + 1]);
    addCells(line, "td", [note, ...shown.map((column) => suite.values[column][row[column]])]);
  });
}

function filter() {
  const wanted = byId("filter").value.trim().toLowerCase();
  columns = [...suite.names.keys()].filter((column) => suite.names[column].toLowerCase().includes(wanted));
  offerPages(byId("column-page"), columns.length, suite.width);
  draw();
}

offerPages(byId("row-page"), suite.rows.length, suite.height);
byId("row-page").onchange = byId("column-page").onchange = draw;
byId("filter").oninput = filter;
filter();
