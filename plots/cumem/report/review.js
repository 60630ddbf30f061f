"use strict";

const PNG_WIDTH = 1920;

function download(blob, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function svgOf(image) {
  const bytes = Uint8Array.from(atob(image.src.split(",")[1]), (c) => c.charCodeAt(0));
  return new Blob([bytes], { type: "image/svg+xml" });
}

async function pngOf(image) {
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = PNG_WIDTH;
  canvas.height = Math.round((PNG_WIDTH * image.naturalHeight) / image.naturalWidth);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", async () => {
    const figure = button.closest("figure");
    const image = figure.querySelector("img");
    const format = button.dataset.save;
    download(format === "svg" ? svgOf(image) : await pngOf(image), `${figure.dataset.name}.${format}`);
  });
}

for (const link of document.querySelectorAll("a[href^='#']")) {
  link.addEventListener("click", () => (document.querySelector(link.hash).closest("details").open = true));
}

function enableSorting(table, rows) {
  const headers = [...table.tHead.rows[0].cells];
  const byText = new Intl.Collator("en", { numeric: true }).compare;
  headers.forEach((header, column) => {
    const numeric = header.classList.contains("numeric");
    const key = (row) => (numeric ? row.cells[column].dataset.value : row.cells[column].textContent);
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      // An empty cell is not a zero: it goes last in either direction.
      const filled = rows.filter(key);
      filled.sort((a, b) => sign * (numeric ? key(a) - key(b) : byText(key(a), key(b))));
      for (const row of [...filled, ...rows.filter((row) => !key(row))]) table.tBodies[0].append(row);
    });
  });
}

function enableFiltering(rows) {
  const [filter, status, count] = ["filter", "status", "count"].map((id) => document.getElementById(id));
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  function apply() {
    const words = filter.value.toLowerCase().split(/\s+/);
    rows.forEach((row, index) => {
      const wanted = !status.value || row.dataset.status === status.value;
      row.hidden = !(wanted && words.every((word) => texts[index].includes(word)));
    });
    count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} cases`;
  }
  filter.addEventListener("input", apply);
  status.addEventListener("change", apply);
  apply();
}

const table = document.getElementById("table");
if (table) {
  const rows = [...table.tBodies[0].rows];
  enableSorting(table, rows);
  enableFiltering(rows);
}
