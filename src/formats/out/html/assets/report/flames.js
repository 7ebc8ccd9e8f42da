// The flame graph: the stacks that launched, outermost at the top, each as wide as its time or a metric.
/* global SIGNS, data, html, largest, plural, rove, scaled, show, sortedBy, stateName */
/* exported showFlames */

const LEAST_FLAME = 0.002;

function flameTree(flames) {
  const nodes = flames.nodes.map(([parent, name, isKernel, ...sums]) => ({parent, name: flames.names[name], isKernel, sums, children: []}));
  // A parent comes before its children.
  for (const node of nodes.slice(1).reverse()) {
    node.above = nodes[node.parent];
    node.above.children.push(node);
    node.sums.forEach((sum, position) => { node.above.sums[position] += sum; });
  }
  return nodes[0];
}

function showFlames() {
  const flames = data.flames;
  if (!flames?.weights.length) return;
  const root = flameTree(flames), holder = html("div", {class: "flames"}), foot = html("p", {class: "foot"});
  const select = html("select", {"aria-label": "Weight", onchange: () => draw(root)}, flames.weights.map(weight => html("option", {}, weight.name)));

  function draw(top) {
    const at = select.selectedIndex, weight = flames.weights[at], bars = [], path = [];
    const addBar = (node, depth, left, width) => {
      const amount = scaled(node.sums[at], weight.unit) + SIGNS[weight.state];
      bars.push(Object.assign(html("button", {class: node.isKernel ? "kernel" : null, onclick: () => zoom(node),
        style: `top:${20 * depth}px;left:${100 * left}%;width:${100 * width}%`,
        tip: `${node.name}\n${amount}, ${scaled(100 * node.sums[at] / root.sums[at], "percent")} of all`}, node.name), {node, depth}));
    };
    const place = (node, depth, left) => {
      const width = node.sums[at] / top.sums[at];
      if (!(width >= LEAST_FLAME)) return 0;
      addBar(node, depth, left, width);
      for (const child of sortedBy(node.children, each => each.sums[at], -1)) left += place(child, depth + 1, left);
      return width;
    };
    for (let node = top.above; node; node = node.above) path.unshift(node);
    path.forEach((node, depth) => addBar(node, depth, 0, 1));
    place(top, path.length, 0);
    holder.replaceChildren(...rove(bars));
    holder.style.height = 20 * (1 + largest(bars.map(bar => bar.depth))) + "px";
    foot.textContent = ["Click a bar to widen it, and the top one to go back. Backward kernels stand under the lines of their forward operators.",
      weight.state !== "measured" && `Some or all of these values are ${stateName(weight.state)}.`,
      weight.lacking > 0 && `${plural(weight.lacking, "launch has", "launches have")} no value, and no width.`,
      flames.cut && "The shortest stacks are cut; -f folded keeps them."].filter(Boolean).join(" ");
  }

  function zoom(node) {
    draw(node);
    [...holder.children].find(bar => bar.node === node)?.focus({preventScroll: true});
  }

  show("flames", html("div", {class: "bar"}, html("h2", {}, "Callers"), select), html("div", {class: "scroll"}, holder), foot);
  draw(root);
}
