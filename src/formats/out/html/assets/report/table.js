// The kernel table. Only the rows that have been scrolled to are made.

const ROWS_AT_ONCE = 100, MOST_METRIC_COLUMNS = 24, MOST_SCROLLED_TO = 500;

function valueColumn(heading, read) {
  return {heading, key: kernel => read(kernel).value, tip: meaningLines(read(kernels[0])).join("\n"),
          cell(kernel) {
            const value = read(kernel);
            return html("td", {class: value.state, tip: () => valueTip(value)}, valueText(value));
          }};
}

function plainColumn(heading, key, text, style = "") {
  return {heading, key, style, cell: kernel => html("td", {class: style}, text(kernel))};
}

const hasValues = name => kernels.some(kernel => !["not_collected", "unsupported"].includes(stateOf(kernel, name)));

// A ratio has no total, and stays as it is.
function shownValue(kernel, name) {
  const value = valueOf(kernel, name);
  return recalled("totals") && value.total != null ? {...value, value: value.total, min: null, margin: null} : value;
}

// With variants, a finding names those that it is about.
function chipsOf(kernel) {
  const found = new Map();
  for (const part of partsOf(kernel))
    for (const {title, kind} of findingsOf(part)) found.set(title, {kind, numbers: [...found.get(title)?.numbers ?? [], part.number]});
  const chips = [...found].map(([title, {kind, numbers}]) =>
    html("span", {class: "chip " + kind}, title, numbers[0] && ` (variant ${numbers.join(", ")})`));
  return [chips[0], chips.length > 1 &&
    html("span", {class: "chip", tip: chips.slice(1).map(chip => chip.textContent).join("\n")}, `+${chips.length - 1}`)];
}

function nameCell(kernel) {
  return html("td", {class: "left name code", tip: kernel.name.slice(0, 600)}, html("div", {}, swatch(kernel.colour),
    html("span", {class: "brief"}, kernel.kind === "graph" && "graph: ", kernel.brief),
    kernel.twin && html("span", {class: "chip", tip: "Other code has the same name."}, `code ${kernel.twin}`),
    kernel.variants.length > 0 && html("span", {class: "chip", tip: "Its launches did unlike work. The row weighs them by their number."},
                                       plural(kernel.variants.length, "variant"))));
}

function tableColumns() {
  const timed = data.run.total > 0, volume = size => size?.reduce((a, b) => a * b);
  return [
    {heading: "kernel", style: "left", key: kernel => kernel.brief, cell: nameCell},
    hasSeveralDevices &&
      plainColumn("device", kernel => data.sources[kernel.source].device, kernel => data.sources[kernel.source].device),
    timed && plainColumn("share", shareOf, kernel => scaled(shareOf(kernel), "percent")),
    timed && valueColumn("total", kernel => timeOf(kernel, "total")),
    plainColumn("launches", kernel => kernel.launches, kernel => scaled(kernel.launches)),
    kernels.some(kernel => kernel.counted > 0 && kernel.counted < kernel.launches) &&
      {...plainColumn("counted", kernel => kernel.counted, kernel => scaled(kernel.counted), "dim"), tip: "The launches behind its best counted value."},
    timed && valueColumn("mean", kernel => timeOf(kernel, "mean")),
    kernels.some(kernel => partsOf(kernel).some(part => findingsOf(part).length)) &&
      plainColumn("bottleneck", kernel => partsOf(kernel).flatMap(findingsOf)[0]?.title, chipsOf, "left"),
    plainColumn("items / group", kernel => volume(kernel.items), kernel => kernel.shape, "dim"),
    kernels.some(kernel => kernel.grid) &&
      plainColumn("grid / block", kernel => kernel.grid ? volume(kernel.items) / volume(kernel.group) : null, kernel => kernel.grid, "dim"),
    ...data.metrics.filter(metric => metric.asked && !metric.name.endsWith("]") && hasValues(metric.name)).slice(0, MOST_METRIC_COLUMNS)
      .map(metric => valueColumn(metric.heading, kernel => shownValue(kernel, metric.name))),
  ].filter(Boolean);
}

const searchTextOf = kernel => kernel.searchText ??= searchable([kernel.name, kernel.brief, kernel.shape, kernel.grid,
  kernel.items?.join("x"), kernel.group?.join("x"), kernel.code, `#${kernel.row + 1}`, `device:${data.sources[kernel.source].device}`,
  data.sources[kernel.source].name, kernel.variants.length > 0 && "variants",
  ...partsOf(kernel).flatMap(findingsOf).map(finding => finding.title)].filter(Boolean).join(" "));

function showTable() {
  if (!kernels.length) return show("kernels", html("p", {}, "No launches to show."));
  const columns = tableColumns(), body = html("tbody", {onkeydown: move}), count = html("span", {class: "dim", role: "status"});
  const search = html("input", {type: "search", placeholder: "Name, shape or bottleneck  ( / )", "aria-label": "Search",
    value: recalled("search"), oninput: refill, onkeydown: event => ["ArrowDown", "Enter"].includes(event.key) && enter(event)});
  const basis = html("select", {"aria-label": "Counts are for", onchange() { remember({totals: basis.selectedIndex && "on"}); arrange(); }},
    html("option", {}, "for one launch"), html("option", {selected: recalled("totals") && ""}, "for all launches"));
  const buttons = rove(columns.map(column => html("button", {tip: column.tip, onclick: () => sort(column)}, column.heading)));
  const heads = columns.map((column, position) => html("th", {class: column.style === "left" && "left", scope: "col"}, buttons[position]));
  const scroller = html("div", {class: "scroll", onscroll: () =>
    scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight && extend()},
    html("table", {role: "grid", "aria-label": "Kernels"}, html("thead", {}, html("tr", {}, heads)), body));
  let order = kernels, listed = [], sorted = columns.find(column => column.heading === recalled("sort")), sign = recalled("rising") ? 1 : -1;

  function mark() {
    const stop = Math.max(0, listed.slice(0, body.rows.length).indexOf(chosen));
    [...body.rows].forEach((row, position) => {
      row.setAttribute("aria-selected", listed[position] === chosen);
      row.tabIndex = position === stop ? 0 : -1;
    });
  }

  function extend(count = body.rows.length + ROWS_AT_ONCE) {
    body.append(...listed.slice(body.rows.length, count).map(kernel =>
      html("tr", {onclick: () => choose(kernel)}, columns.map(column => column.cell(kernel)))));
    mark();
  }

  function refill() {
    const matches = matcherOf(search.value);
    remember({search: search.value});
    listed = search.value ? order.filter(kernel => matches(searchTextOf(kernel))) : order;
    count.textContent = listed.length ? `${scaled(listed.length)} of ${scaled(kernels.length)}` :
      "No row matches" + (data.folded.rows ? ", of those that are listed" : "");
    body.replaceChildren();
    scroller.scrollTop = 0;
    extend();
  }

  function arrange() {
    order = sorted ? sortedBy(kernels, sorted.key, sign) : kernels;
    heads.forEach(head => head.removeAttribute("aria-sort"));
    heads[columns.indexOf(sorted)]?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    refill();
  }

  function sort(column) {
    sign = column === sorted ? -sign : column.style === "left" ? 1 : -1;
    sorted = column;
    remember({sort: column.heading, rising: sign > 0 && "on"});
    arrange();
  }

  function focusRow(position) {
    if (position >= body.rows.length) extend(position + ROWS_AT_ONCE);
    const left = scroller.scrollLeft;
    body.rows[position].focus({preventScroll: true});
    body.rows[position].scrollIntoView({block: "nearest"});
    scroller.scrollLeft = left;
  }

  function enter(event, position = 0) {
    event.preventDefault();
    if (!listed.length) return;
    choose(listed[position]);
    focusRow(position);
  }

  function move(event) {
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: body.rows.length, Enter: 0, " ": 0}[event.key];
    if (step !== undefined) enter(event, Math.max(0, Math.min(listed.length - 1, event.target.closest("tr").sectionRowIndex + step)));
  }

  function searchFor(text) {
    search.value = text;
    refill();
  }

  addEventListener("keydown", event => {
    if (event.key !== "/" || event.target.matches?.("input")) return;
    event.preventDefault();
    search.focus();
  });
  choiceListeners.push(mark);
  // A row far down is found by its number, since making all those above it would take seconds.
  revealListeners.push(kernel => {
    if (!listed.includes(kernel)) searchFor("");
    if (listed.indexOf(kernel) > MOST_SCROLLED_TO) searchFor(`#${kernel.row + 1}`);
    focusRow(listed.indexOf(kernel));
    byId("kernels").scrollIntoView();
  });
  const marks = [...Object.entries(SIGNS).filter(([state, sign]) => sign && sign !== state).map(([state, sign]) => `${sign} ${stateName(state)}`),
    ...Object.entries(MARKS).filter(([sign]) => reasons.some(reason => reason.mark === sign)).map(entry => entry.join(" "))];
  show("kernels", html("div", {class: "bar"}, html("h2", {}, "Kernels"), count, basis, search), scroller,
    html("p", {class: "foot"}, `Choose a row with a click or the arrow keys. Marks: ${marks.join("; ")}.`));
  arrange();
}
