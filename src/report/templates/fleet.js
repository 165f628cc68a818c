// @ts-check
// Sorts and filters the report of a fleet. Without it, the page still shows everything.
'use strict';

const table = /** @type {HTMLTableElement} */ (document.getElementById('clusters'));
const words = /** @type {HTMLInputElement} */ (document.getElementById('words'));
const verdict = /** @type {HTMLSelectElement} */ (document.getElementById('verdict'));
const rows = Array.from(table.tBodies[0].rows);
const headings = Array.from(table.rows[0].cells);
const articles = Array.from(document.querySelectorAll('article'));

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const isAscending = heading.getAttribute('aria-sort') !== 'ascending';
  headings.forEach((other) => other.removeAttribute('aria-sort'));
  heading.setAttribute('aria-sort', isAscending ? 'ascending' : 'descending');
  /** @param {HTMLTableRowElement} row */
  const keyOf = (row) => row.cells[heading.cellIndex].dataset.key ?? row.cells[heading.cellIndex].textContent ?? '';
  // As numbers, so that 4.9 comes before 4.16.
  rows.sort((a, b) => (isAscending ? 1 : -1) * keyOf(a).localeCompare(keyOf(b), 'en', { numeric: true }));
  table.tBodies[0].append(...rows);
}

/** @param {string} text */
function matches(text) {
  return words.value.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
}

function filter() {
  const candidates = rows.filter((row) => ['', row.cells[2].textContent].includes(verdict.value));
  const labels = new Map(candidates.map((row) => [row.dataset.cluster, `${row.dataset.cluster} ${row.cells[1].textContent}`]));
  const shown = new Set([...labels].filter(([, label]) => matches(label)).map(([cluster]) => cluster));
  for (const article of articles) {
    const parts = Array.from(article.querySelectorAll('div'));
    for (const part of parts) {
      const label = labels.get(part.dataset.cluster);
      part.hidden = !label || !matches(`${label} ${article.children[0].textContent} ${part.textContent}`);
      if (!part.hidden) shown.add(part.dataset.cluster);
    }
    article.hidden = parts.every((part) => part.hidden);
  }
  rows.forEach((row) => { row.hidden = !shown.has(row.dataset.cluster); });
  document.getElementById('shown')?.replaceChildren(`${shown.size} of ${rows.length} shown`);
}

headings.forEach((heading) => heading.addEventListener('click', () => sortBy(heading)));
[words, verdict].forEach((control) => control.addEventListener('input', filter));
document.getElementById('filters')?.removeAttribute('style');
filter();
