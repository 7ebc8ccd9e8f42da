// The page of `diff`: its search, filter and order. A kernel is a <tbody>.
/* global matcherOf, recalled, remember, searchable, switchTheme */

const byId = id => document.getElementById(id);
const table = document.querySelector("table");
const blocks = [...table?.tBodies ?? []].map(body => {
  const [before, after, urgency, percent] = ["before", "after", "urgency", "percent"].map(name => Number(body.dataset[name]));
  const name = body.querySelector("code");
  return {body, before, after, urgency, percent, name: name.textContent, text: searchable(`${name.title} ${body.rows[0].textContent}`)};
});
const ORDERS = {
  "": (a, b) => b.urgency - a.urgency,
  time: (a, b) => Math.max(b.before, b.after) - Math.max(a.before, a.after),
  added: (a, b) => (b.after - b.before) - (a.after - a.before),
  percent: (a, b) => Math.abs(b.percent) - Math.abs(a.percent),
  name: (a, b) => a.name.localeCompare(b.name, "en", {numeric: true}),
};

function arrange() {
  const [search, show, sort] = ["search", "show", "sort"].map(id => byId(id).value), matches = matcherOf(search);
  remember({search, show, sort, every: byId("every").checked && "on"});
  table.classList.toggle("brief", !byId("every").checked);
  for (const {body, text} of blocks) body.hidden = !matches(text) || (show && !body.querySelector(`tr.${show}`));
  table.append(...[...blocks].sort(ORDERS[sort]).map(block => block.body));
  byId("count").textContent = `${blocks.filter(block => !block.body.hidden).length} of ${blocks.length}`;
}

function follow(link) {
  const target = byId(link.dataset.to);
  if (target.hidden) {
    byId("search").value = byId("show").value = "";
    arrange();
  }
  target.tabIndex = -1;
  target.focus({preventScroll: true});
  target.scrollIntoView({block: "center"});
}

byId("theme").addEventListener("click", switchTheme);
if (table) {
  for (const id of ["search", "show", "sort"]) {
    byId(id).value = recalled(id) ?? "";
    if (byId(id).selectedIndex < 0) byId(id).value = "";
    byId(id).addEventListener("input", arrange);
  }
  byId("every").checked = Boolean(recalled("every"));
  byId("every").addEventListener("input", arrange);
  for (const link of document.querySelectorAll("[data-to^=reason]")) link.title = byId(link.dataset.to).textContent;
  addEventListener("click", event => event.target.dataset?.to && follow(event.target));
  addEventListener("keydown", event => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
  arrange();
}
