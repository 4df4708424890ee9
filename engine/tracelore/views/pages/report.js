// Sorts and filters tables, and draws failing cases on demand from what `cases.py` embeds.
// A notebook runs this once for each output, so it listens only once.
if (!window.traceloreReports) {
  window.traceloreReports = true;
  const ROWS_AT_ONCE = 20;
  const order = new Intl.Collator(undefined, { numeric: true });
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

  /** Users' text only ever becomes text nodes. */
  const make = (name, properties, ...children) => {
    const element = Object.assign(document.createElement(name), properties);
    element.append(...children.flat().filter((child) => child || child === 0));
    return element;
  };

  const dataOf = (element) => {
    const report = element.closest(".tracelore-report");
    return (report.data ??= { report, ...JSON.parse(report.dataset.cases) });
  };

  // ---- Searching

  const LETTER = String.raw`[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}\p{N}]`;
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const start = (text) => new RegExp(`(?<!${LETTER})${literal(text)}`, "iu");
  const whole = (text) => new RegExp(`(?<!${LETTER})${literal(text)}(?!${LETTER})`, "iu");

  /** Those with the whole phrase; failing that with all its words, or with its start. */
  function search(items, textOf, query) {
    if (!query) return items;
    for (const signs of [[whole(query)], query.split(/\s+/).map(whole), [start(query)]]) {
      const found = items.filter((item) => signs.every((sign) => sign.test(textOf(item))));
      if (found.length) return found;
    }
    return [];
  }

  /** The index of the name, in whatever letter case if no other fits. */
  function named(names, query) {
    const exact = names.indexOf(query);
    return exact >= 0 ? exact : names.findIndex((name) => name.toLowerCase() === query.toLowerCase());
  }

  /** A slice such as `pid=7` is also found by its value alone. */
  function caseNamed(data, query) {
    const titles = data.cases.map(([title]) => title);
    const exact = named(titles, query);
    return exact >= 0 ? exact : titles.findIndex((title) => title.endsWith(`=${query}`));
  }

  function textOf(body) {
    const walker = document.createTreeWalker(body.rows[0], NodeFilter.SHOW_TEXT);
    const pieces = [];
    while (walker.nextNode()) pieces.push(walker.currentNode.data);
    return pieces.join(" ");
  }

  /** An activity keeps the rules about it, a case the rules that it breaks, and other text its rows. */
  function filter(input) {
    const holder = input.closest(".table");
    const data = dataOf(input);
    const bodies = [...holder.querySelector("table").tBodies];
    const listed = bodies.filter((body) => !body.matches(".left-out"));
    const query = input.value.trim().replace(/^"(.*)"$/, "$1");
    const ofRules = query && "about" in bodies[0].dataset;
    const activity = ofRules ? named(data.names, query) : -1;
    const found = ofRules ? caseNamed(data, query) : -1;
    let kept = listed;
    if (activity >= 0) {
      kept = bodies.filter((body) => body.dataset.about.split(" ").includes(String(activity)));
    } else if (found >= 0) {
      const lists = new Set(breaches(data, found).map(([list]) => String(data.lists.indexOf(list))));
      kept = listed.filter((body) => lists.has(body.querySelector("[data-list]")?.dataset.list));
    } else if (query) {
      kept = search(bodies, (body) => (body.searched ??= textOf(body)), query);
    }
    const shown = new Set(kept);
    for (const body of bodies) body.hidden = !shown.has(body);
    const extra = kept.filter((body) => body.matches(".left-out")).length;
    let count = `${(kept.length - extra).toLocaleString("en")} of ${counted(listed.length, "row")}`;
    if (extra) count += `, and ${counted(extra, "hidden rule")}`;
    const link = found >= 0 && [" · open case ", caseButton(data, found)];
    holder.querySelector("output").replaceChildren(query ? count : "", ...(link || []));
    for (const node of holder.closest(".beside")?.querySelectorAll(".activity") ?? []) {
      node.setAttribute("aria-pressed", activity >= 0 && nameOf(node) === data.names[activity]);
    }
  }

  const nameOf = (node) => node.querySelector("title").textContent;

  function choose(node) {
    const input = node.closest(".beside").querySelector(".filter input");
    input.value = node.getAttribute("aria-pressed") === "true" ? "" : nameOf(node);
    filter(input);
    input.scrollIntoView({ block: "nearest" });
  }

  function sort(heading) {
    const table = heading.closest("table");
    const cell = (body) => body.rows[0].cells[heading.cellIndex];
    const numeric = heading.matches(".figure");
    const sorted = heading.getAttribute("aria-sort");
    const descending = sorted ? sorted === "ascending" : numeric;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const compare = numeric
      ? (a, b) => (cell(a).dataset.value ?? -1) - (cell(b).dataset.value ?? -1)
      : (a, b) => order.compare(cell(a).textContent, cell(b).textContent);
    table.append(...[...table.tBodies].sort((a, b) => (descending ? compare(b, a) : compare(a, b))));
  }

  // ---- A rule's failing cases

  function reasonOf(data, [, , reason]) {
    const [kind, ...values] = data.reasons[reason];
    return data.kinds[kind].map((words, at) => words + (values[at] ?? "")).join("");
  }

  function caseButton(data, index, list, row) {
    const onclick = () => openCase(data, index, list, row);
    return make("button", { className: "case", onclick }, data.cases[index][0]);
  }

  /** The first few, and a button that adds ever more. */
  function paged(holder, items, draw, noun, first = ROWS_AT_ONCE) {
    let shown = 0;
    const button = make("button", { className: "more" });
    const add = (count) => {
      const rows = items.slice(shown, (shown += count)).map(draw);
      holder.append(...rows);
      button.textContent = `${counted(items.length - shown, `more ${noun}`)}`;
      button.hidden = shown >= items.length;
      return rows[0];
    };
    button.onclick = () => add(shown * 9).querySelector("button")?.focus();
    add(first);
    return button;
  }

  function grid(headings, body) {
    const head = make("tr", {}, headings.map((heading) => make("th", { scope: "col" }, heading)));
    return make("table", {}, make("thead", {}, head), body);
  }

  function drawList(details) {
    const data = dataOf(details);
    const list = data.lists[details.dataset.list];
    const input = make("input", { type: "search", placeholder: "Find a case or a reason" });
    input.setAttribute("aria-label", "Find a case or a reason");
    const [count, groups] = [make("output"), make("div")];
    const drawRow = (row) => {
      const steps = [row[1], ...row.slice(5)].join(", ");
      const cells = [caseButton(data, row[0], list, row), steps, reasonOf(data, row)];
      return make("tr", {}, cells.map((cell) => make("td", {}, cell)));
    };
    const drawGroup = ([kind, rows]) => {
      const body = make("tbody");
      const more = paged(body, rows, drawRow, "case");
      const heading = make("h4", {}, `${counted(rows.length, list.noun)}: ${data.kinds[kind].join("…")}`);
      return make("div", {}, heading, grid(["Case", "Step", "Reason"], body), more);
    };
    input.oninput = () => {
      const query = input.value.trim();
      const titled = list.rows.filter((row) => data.cases[row[0]][0] === query);
      const text = (row) => `${data.cases[row[0]][0]} ${reasonOf(data, row)}`;
      const rows = titled.length ? titled : search(list.rows, text, query);
      const byKind = [...Map.groupBy(rows, (row) => data.reasons[row[2]][0])];
      groups.replaceChildren(...byKind.sort((a, b) => b[1].length - a[1].length).map(drawGroup));
      count.textContent = `${rows.length.toLocaleString("en")} of ${counted(list.rows.length, list.noun)}`;
    };
    input.oninput();
    details.append(make("div", { className: "cases" }, make("p", {}, input, count), groups));
  }

  // ---- One case

  /** Each rule that it breaks, with its first row there. */
  function breaches(data, index) {
    const same = (row) => data.cases[row[0]][5] === data.cases[index][5];
    return data.lists.map((list) => [list, list.rows.find(same)]).filter(([, row]) => row);
  }

  function duration(nanoseconds) {
    const seconds = nanoseconds / 1e9;
    if (seconds < 60) {
      const [unit, size] = [["s", 1e9], ["ms", 1e6], ["us", 1e3]].find(([, size]) => nanoseconds >= size)
        ?? [nanoseconds ? "ns" : "s", 1];
      return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
    }
    const parts = [[seconds / 86400, "d"], [(seconds % 86400) / 3600, "h"], [(seconds % 3600) / 60, "min"], [seconds % 60, "s"]];
    const first = parts.findIndex(([count]) => count >= 1);
    return parts.slice(first, first + 2).filter(([count]) => count >= 1)
      .map(([count, unit]) => `${Math.floor(count)} ${unit}`).join(" ");
  }

  function timeline(data, index, list, row) {
    const [, word, [unit, ...gaps], numbers, length] = data.cases[index];
    const body = make("tbody");
    const failing = new Set(row ? [row[1], ...row.slice(5)] : []);
    const leftOut = (count) => count > 0
      && body.append(make("tr", {}, make("td", { colSpan: 3, className: "quiet" }, `⋮ ${counted(count, "other step")}`)));
    let [elapsed, previous] = [0, 0];
    data.words[word].forEach((state, at) => {
      const step = numbers ? numbers[at] : at + 1;
      leftOut(step - previous - 1);
      previous = step;
      elapsed += unit ? gaps[at] * unit : 0;
      const names = data.states[state]
        .filter((name) => list?.about.includes(name) || !data.tests.includes(name))
        .map((name) => make(list?.about.includes(name) ? "b" : "span", {}, data.names[name]));
      const notes = { [row?.[3]]: "triggered", [row?.[4]]: "to blame" };
      const note = failing.has(step) ? "fails here" : notes[step] ?? "";
      const cells = [
        step,
        ...(unit ? [`+${duration(elapsed)}`] : []),
        [names.length ? names : "{}", note && make("i", {}, `← ${note}`)].flat(),
      ];
      const className = failing.has(step) ? "bad" : note && "unsure";
      body.append(make("tr", { className }, cells.map((cell) => make("td", {}, cell))));
    });
    leftOut(length - previous);
    return grid(["Step", ...(unit ? ["Elapsed"] : []), "Event"], body);
  }

  function openCase(data, index, list, row) {
    const dialog = (data.dialog ??= data.report.appendChild(make("dialog", { tabIndex: 0 })));
    const broken = breaches(data, index);
    if (!list && broken.length) [list, row] = broken[0];
    const steps = make("div", { className: "timeline" });
    const rules = broken.map(([each, first]) => {
      const shown = each === list ? row : first;
      const button = make("button", { className: "rule" }, each.rule, make("span", {}, `Step ${shown[1]}: ${reasonOf(data, shown)}`));
      button.onclick = () => {
        for (const other of rules) other.setAttribute("aria-pressed", other === button);
        steps.replaceChildren(timeline(data, shown[0], each, shown));
        steps.querySelector(".bad")?.scrollIntoView({ block: "nearest" });
      };
      return button;
    });
    const title = `Case ${data.cases[index][0]}`;
    const close = make("button", { className: "more", onclick: () => dialog.close() }, "Close");
    const said = make("h3", {}, `It breaks ${broken.length ? counted(broken.length, "rule") : "no rule"} of this page`);
    dialog.setAttribute("aria-label", title);
    dialog.replaceChildren(
      make("header", {}, make("h2", {}, title), close),
      make("div", {}, data.lists.length > 0 && make("div", {}, said, rules), steps),
    );
    dialog.showModal();
    if (list) rules[broken.findIndex(([each]) => each === list)].click();
    else steps.append(timeline(data, index));
  }

  // ---- Events

  const on = (type, selector, act) => document.addEventListener(type, (event) => {
    const element = event.target.closest?.(`.tracelore-report ${selector}`);
    if (element) act(element, event);
  }, true);

  on("click", "th:has(> button)", sort);
  on("click", ".activity", choose);
  on("keydown", ".activity", (node, event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(node);
  });
  on("click", "[data-case]", (button) => openCase(dataOf(button), Number(button.dataset.case)));
  on("input", ".filter input", filter);
  on("toggle", "[data-list]", (details) => details.querySelector(".cases") || drawList(details));
  // After Back, the browser puts the words back in the box and tells nobody.
  addEventListener("pageshow", () => setTimeout(() => {
    for (const input of document.querySelectorAll(".tracelore-report .filter input")) {
      if (input.value) filter(input);
    }
  }));
}
