// The kernel table. Only the rows that have been scrolled to are made.

const ROWS_AT_ONCE = 100, MOST_METRIC_COLUMNS = 24;

function valueColumn(heading, read) {
  return {heading, key: kernel => read(kernel).value, tip: read(kernels[0]).description,
          cell(kernel) {
            const value = read(kernel);
            return html("td", {class: value.state, tip: () => valueTip(value)}, valueText(value));
          }};
}

function plainColumn(heading, key, text, style = "") {
  return {heading, key, style, cell: kernel => html("td", {class: style}, text(kernel))};
}

const findingsOf = kernel => kernel.advice?.findings ?? [];
const hasValues = name => kernels.some(kernel => valueOf(kernel, name).state !== "not_collected" &&
                                                 valueOf(kernel, name).state !== "unsupported");

function tableColumns() {
  const timed = data.run.total > 0;
  const chips = kernel => findingsOf(kernel).map(finding => html("span", {class: "chip " + finding.kind}, finding.title));
  return [
    {heading: "kernel", style: "left", key: kernel => kernel.brief,
     cell: kernel => html("td", {class: "left name code", tip: kernel.name.slice(0, 600)},
                          swatch(kernel.row), kernel.kind === "graph" && "graph: ", kernel.brief)},
    new Set(data.sources.map(source => source.device)).size > 1 &&
      plainColumn("device", kernel => data.sources[kernel.source].device, kernel => data.sources[kernel.source].device),
    plainColumn("items / group", kernel => kernel.items?.reduce((a, b) => a * b), kernel => kernel.shape, "dim"),
    timed && plainColumn("share", shareOf, kernel => scaled(shareOf(kernel), "percent")),
    plainColumn("launches", kernel => kernel.launches, kernel => scaled(kernel.launches)),
    timed && valueColumn("mean", kernel => timeOf(kernel, "mean")),
    kernels.some(kernel => findingsOf(kernel).length) &&
      plainColumn("bottleneck", kernel => findingsOf(kernel)[0]?.title, chips, "left"),
    ...data.metrics.filter(metric => metric.asked && hasValues(metric.name)).slice(0, MOST_METRIC_COLUMNS)
      .map(metric => valueColumn(metric.heading, kernel => valueOf(kernel, metric.name))),
  ].filter(Boolean);
}

// A row with no value comes last either way.
function sortedBy(rows, key, sign) {
  return rows.map(kernel => [key(kernel), kernel]).sort(([a], [b]) =>
    a == null || b == null ? (a == null) - (b == null) : sign * (a < b ? -1 : a > b ? 1 : 0)).map(pair => pair[1]);
}

function showTable() {
  if (!kernels.length) return show("kernels", html("p", {}, "No launches to show."));
  const columns = tableColumns(), body = html("tbody", {onkeydown: move}), count = html("span", {class: "dim", role: "status"});
  const search = html("input", {type: "search", placeholder: "Search kernels and bottlenecks  ( / )",
                                "aria-label": "Search", oninput: refill});
  const heads = columns.map(column => html("th", {class: column.style === "left" && "left", scope: "col"},
    html("button", {tip: column.tip, onclick: () => sort(column)}, column.heading)));
  const scroller = html("div", {class: "scroll", onscroll: () =>
    scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight && extend()},
    html("table", {role: "grid", "aria-label": "Kernels"}, html("thead", {}, html("tr", {}, heads)), body));
  const texts = kernels.map(kernel =>
    [kernel.name, kernel.shape, ...findingsOf(kernel).map(finding => finding.title)].join(" ").toLowerCase());
  let order = kernels, listed = [], sorted = null, sign = -1;

  function mark() {
    const stop = Math.max(0, listed.slice(0, body.rows.length).indexOf(chosen));
    [...body.rows].forEach((row, position) => {
      row.setAttribute("aria-selected", listed[position] === chosen);
      row.tabIndex = position === stop ? 0 : -1;
    });
  }

  function extend() {
    body.append(...listed.slice(body.rows.length, body.rows.length + ROWS_AT_ONCE).map(kernel =>
      html("tr", {onclick: () => choose(kernel)}, columns.map(column => column.cell(kernel)))));
    mark();
  }

  function refill() {
    const words = search.value.toLowerCase().split(/\s+/);
    listed = order.filter(kernel => words.every(word => texts[kernel.row].includes(word)));
    count.textContent = `${scaled(listed.length)} of ${scaled(kernels.length)}`;
    body.replaceChildren();
    scroller.scrollTop = 0;
    extend();
  }

  function sort(column) {
    sign = column === sorted ? -sign : column.style === "left" ? 1 : -1;
    sorted = column;
    order = sortedBy(kernels, column.key, sign);
    heads.forEach(head => head.removeAttribute("aria-sort"));
    heads[columns.indexOf(column)].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    refill();
  }

  function move(event) {
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, Enter: 0, " ": 0}[event.key];
    if (step === undefined) return;
    const position = Math.max(0, Math.min(listed.length - 1, event.target.closest("tr").sectionRowIndex + step));
    event.preventDefault();
    if (position >= body.rows.length) extend();
    choose(listed[position]);
    body.rows[position].focus();
  }

  addEventListener("keydown", event => {
    if (event.key !== "/" || event.target === search) return;
    event.preventDefault();
    search.focus();
  });
  choiceListeners.push(mark);
  show("kernels", html("div", {class: "bar"}, html("h2", {}, "Kernels"), count, search), scroller,
    html("p", {class: "foot"}, "Values are for one launch. Choose a row with a click or the arrow keys. Marks: " +
      Object.entries(SIGNS).filter(([state, sign]) => sign && sign !== state)
        .map(([state, sign]) => `${sign} ${stateName(state)}`).join(", ") + "."));
  refill();
}
