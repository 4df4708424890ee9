// Sorts and filters tables. A notebook runs this once for each output, so it listens only once.
if (!window.traceloreTables) {
  window.traceloreTables = true;
  const order = new Intl.Collator(undefined, { numeric: true });

  document.addEventListener("click", ({ target }) => {
    const heading = target.closest?.(".tracelore-report th:has(> button)");
    if (!heading) return;
    const table = heading.closest("table");
    const cell = (body) => body.rows[0].cells[heading.cellIndex];
    const numeric = "value" in cell(table.tBodies[0]).dataset;
    const sorted = heading.getAttribute("aria-sort");
    const descending = sorted ? sorted === "ascending" : numeric;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const compare = numeric
      ? (a, b) => cell(a).dataset.value - cell(b).dataset.value
      : (a, b) => order.compare(cell(a).textContent, cell(b).textContent);
    table.append(...[...table.tBodies].sort((a, b) => (descending ? compare(b, a) : compare(a, b))));
  });

  document.addEventListener("input", ({ target }) => {
    if (!target.matches(".tracelore-report .table > input")) return;
    const words = target.value.toLowerCase().split(/\s+/);
    for (const body of target.parentElement.querySelector("table").tBodies) {
      const text = body.rows[0].textContent.toLowerCase();
      body.hidden = !words.every((word) => text.includes(word));
    }
  });
}
