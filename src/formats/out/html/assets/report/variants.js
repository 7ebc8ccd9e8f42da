// The launches of a row by the work that they did. The panels below follow the one that is chosen.
/* global byId, choose, findingsOf, html, rove, scaled, shareOf, data, timeOf, valueText, valueTip */
/* exported variantsOf */

const VARIANT_METRICS = ["dram_read_bytes", "dram_write_bytes", "dram_bandwidth", "l2_hit_rate", "instructions", "flops"];

function variantsOf(kernel, current) {
  if (!kernel.variants.length) return null;
  const parts = [...kernel.variants, kernel], cell = value => html("td", {class: value.state, tip: valueTip(value)}, valueText(value));
  const metrics = data.metrics.filter(metric =>
    VARIANT_METRICS.includes(metric.name) && parts.some(part => valueOf(part, metric.name).value != null));
  const uncounted = kernel.variants.filter(variant => !variant.counted).reduce((sum, variant) => sum + variant.time[1], 0);

  function pick(part) {
    choose(kernel, part);
    byId("variants").querySelector("[aria-selected=true]").focus();
  }

  const rows = rove(parts.map(part => html("tr", {"aria-selected": String(part === current), onclick: () => pick(part)},
    html("td", {class: "left"}, part.number ? `variant ${part.number}` : "the blend"), html("td", {}, scaled(shareOf(part), "percent")),
    html("td", {}, scaled(part.launches)), html("td", {}, scaled(part.counted)), cell(timeOf(part, "mean")),
    metrics.map(metric => cell(valueOf(part, metric.name))),
    html("td", {class: "left"}, findingsOf(part).map(finding => html("span", {class: "chip " + finding.kind}, finding.title))))));
  const headings = ["", "share", "launches", "counted", "mean", ...metrics.map(metric => metric.heading)];
  return [html("div", {class: "scroll", id: "variants"}, html("table", {role: "grid", "aria-label": "Variants"},
      html("thead", {}, html("tr", {}, headings.map(text => html("th", {tip: text === "counted" && "The launches behind its best counted value."}, text)), html("th", {class: "left"}, "bottleneck"))),
      html("tbody", {}, rows))),
    html("p", {class: "foot"}, "These launches have one name and shape, and did unlike work. The row in the table is their blend, weighed by number.",
      kernel.counted > 0 && uncounted > 0 &&
        ` No launch was counted in variants with ${scaled(100 * uncounted / kernel.time[1], "percent")} of its time.`)];
}
