// Runs in a loaded page, for browse.py. Its value is a line for each thing that
// the browser has laid out, and a "problem:" line for each thing that is wrong.
const said = [ `title: ${document.title}` ];
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const box = (element) => element.getBoundingClientRect();

// Anything else could only have come from the user's text.
const tags = `html head meta style title body h1 h2 h3 p pre a div span table tbody tr th td
  details summary svg g line path circle text`.split(/\s+/);
const attributes = `lang charset http-equiv name content class id href style data-number open
  viewBox role aria-label transform text-anchor x y x1 y1 x2 y2 cx cy r d`.split(/\s+/);
for (const element of all("*")) {
  if (!tags.includes(element.localName))
    said.push(`problem: a <${element.localName}>`);
  for (const {name} of element.attributes)
    if (!attributes.includes(name))
      said.push(`problem: the attribute ${name}`);
}
if (document.compatMode !== "CSS1Compat")
  said.push("problem: quirks mode");
if (document.documentElement.scrollWidth > innerWidth)
  said.push("problem: wider than the window");

function describeCell(cell) {
  const padding = parseFloat(getComputedStyle(cell).paddingRight);
  const share = (bar) => Math.round((100 * box(bar).width) / (box(cell).width - padding));
  return cell.textContent + all(".bar", cell).map((bar) => `[${share(bar)}%]`).join("");
}

function describeCard(card) {
  const line = card.closest(".stretch")?.querySelector(".marked");
  if (!line)
    return "card alone";
  const isBeside = box(card).left >= box(line).right;
  return `card ${isBeside ? "beside" : "under"} line ${line.dataset.number}`;
}

function describePlot(plot) {
  const frame = box(plot);
  for (const part of all("circle, text", plot)) {
    const {left, right, top, bottom} = box(part);
    if (left < frame.left - 2 || right > frame.right + 2 || top < frame.top - 2 ||
        bottom > frame.bottom + 2)
      said.push(`problem: '${part.textContent}' is outside its plot`);
  }
  const drawn = (kind) =>
      all(`path.${kind}`, plot).filter((path) => path.getTotalLength() > 0).length;
  const lowestFirst = all("circle", plot)
                          .sort((a, b) => box(b).top - box(a).top)
                          .map((point) => point.textContent.trim());
  return (`plot of ${plot.getAttribute("aria-label")}: ${drawn("measured")} solid, ${
              drawn("predicted")} dashed; ` +
          `lowest ${lowestFirst[0]}; highest ${lowestFirst.at(-1)}`);
}

for (const summary of all("details:not([open]) summary"))
  summary.click();
for (const element of all("h2, h3, p, pre, summary, tr, .line, .card, svg")) {
  if (!element.checkVisibility())
    said.push(`problem: '${element.textContent}' is hidden`);
  if (element.matches("tr"))
    said.push(`row: ${[...element.cells].map(describeCell).join(" | ")}`);
  else if (element.matches(".card"))
    said.push(describeCard(element));
  else if (element.matches("svg"))
    said.push(describePlot(element));
  else if (element.matches(".line"))
    said.push(`line ${element.dataset.number ?? "gap"}: ${element.textContent}`);
  else
    said.push(`${element.localName}: ${element.textContent}`);
}

for (const link of all("a")) {
  const target = document.getElementById(link.getAttribute("href").slice(1));
  if (!target) {
    said.push(`problem: '${link.textContent}' leads out of the page`);
    continue;
  }
  link.click();
  if (!target.matches(":target") || box(target).top > innerHeight)
    said.push(`problem: '${link.textContent}' does not bring its card into view`);
  said.push(`link: ${link.textContent} -> ${target.querySelector("h3").textContent}`);
}
said.join("\n");
