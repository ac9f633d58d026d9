// The page's style sheet and script. Neither holds any data: the script only filters and copies escaped markup.
#include "harness/report/html_parts.hpp"

namespace mpitcheck::html {

const char* const style = R"css(
body { font: 14px/1.4 system-ui, sans-serif; margin: 1rem 1.5rem; color: #1b1f24; background: #fff }
header, #filters, dialog form { display: flex; flex-wrap: wrap; gap: .5rem 1.2rem; align-items: baseline }
h1 { font-size: 1.5rem; margin: 0 }
h2 { font-size: 1.15rem; margin: 1.2rem 0 .4rem }
p { margin: .4rem 0 }
nav a { margin-right: 1rem }
table { border-collapse: collapse }
th, td { border: 1px solid #c9ced6; padding: .2rem .5rem; text-align: left }
tbody th { font-weight: normal }
thead th { position: sticky; top: 0; background: #eceff3 }
small { display: block; color: #4a525c }
:focus-visible { outline: 3px solid #0b57d0; outline-offset: -2px }
h3 { font-size: 1rem; margin: 1rem 0 .3rem }
ul { margin: .2rem 0; padding-left: 1.2rem }
li, p, h2, h3, summary, .bugs td, #overview tbody th { overflow-wrap: anywhere }
main > p, .statement { max-width: 76rem }
.statement { margin-bottom: 2rem }
.statement li { font-size: .82rem }
.verdict { font-weight: bold }
.areas, .bugs { width: 100%; table-layout: fixed }
.areas th, .areas td, .bugs th, .bugs td { border-width: 0 0 1px; vertical-align: top; padding: .25rem .4rem }
.areas thead th, .bugs thead th { position: static; font-size: .8rem; vertical-align: bottom }
.areas small { font-size: .72rem; line-height: 1.2 }
.bugs { font-size: .85rem }
.bugs .kind { width: 5.2rem }
.bugs a { color: inherit; text-decoration-color: #8a93a0 }
#overview .library { width: 13rem }
#overview .area { width: 6.1rem }
#overview th > a, #overview th > span { display: block }
#overview th > a { color: inherit; font-weight: bold }
.fails, .areas small b { color: #a61b1b }
.conforms { color: #17642a }
.bar { display: flex; height: .9rem; margin: .25rem 0 .1rem; overflow: hidden; border-radius: 3px }
i.broken { background: #a61b1b }
i.held { background: #7cc48d }
i.unchecked { background: repeating-linear-gradient(135deg, #d5d9df 0 3px, #f1f3f5 3px 6px) }
#filters { margin: .6rem 0 }
#matrix { width: 100% }
#matrix code { font-weight: bold }
#matrix td { padding: 0; width: 6.5rem }
#matrix button { font: inherit; color: inherit; background: none; border: 0; width: 100%; min-width: 6rem;
    padding: .6rem .3rem; cursor: pointer; scroll-margin-top: 4rem }
#misuse td { font-size: .75rem }
[data-status=broken] { background: #a61b1b; color: #fff; font-weight: bold }
[data-status=broken] :focus-visible { outline-color: #fff; outline-offset: -5px }
[data-status=warned] { background: #ffe49c }
[data-status=held] { background: #dff3e2 }
[data-status^=not] { color: #59616b }
dialog { width: min(64rem, 90vw); border: 1px solid #59616b; border-radius: 6px }
dialog::backdrop { background: #0007 }
dialog form { justify-content: space-between }
dialog h2 { margin-top: 0 }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #f4f6f8; padding: .6rem }
summary { cursor: pointer; padding: .15rem 0 }
details details { margin-left: 1.2rem }
.maps { display: flex; flex-wrap: wrap; gap: 1rem; align-items: flex-start; margin: .4rem 0 1rem }
.heat td, .heat th { text-align: right; font-variant-numeric: tabular-nums; font-size: .8rem }
.heat caption { text-align: left; font-weight: bold; white-space: nowrap }
.h0, .empty { color: #59616b }
.h1 { background: #e3edf9 }
.h2 { background: #b9d2ef }
.h3 { background: #86b0e0 }
.h4 { background: #2f6cb3; color: #fff }
.h5 { background: #143f75; color: #fff }
@media print {
    body { margin: 0; font-size: 10pt; print-color-adjust: exact }
    nav, #filters, #rules > p { display: none }
    thead th { position: static }
    tr, .heat { break-inside: avoid }
    h2, h3, summary { break-after: avoid }
    #rules, section + .statement { break-before: page }
    #overview table { table-layout: auto }
    #overview .library, #overview .area, #matrix td { width: auto }
    .areas thead th, .areas *, #matrix *, #misuse * { font-size: 7pt; overflow-wrap: anywhere }
    #matrix button { min-width: 0; padding: .1rem }
    .bugs { font-size: 8.5pt }
    .heat td, .heat th { padding: 1px; font-size: 6pt; overflow-wrap: anywhere }
    .heat caption { white-space: normal }
    .bugs td:nth-child(4) a::after { content: ": " attr(href) }
}
)css";

const char* const script = R"js(
"use strict";
const byId = id => document.getElementById(id);
const matrix = byId("matrix");
const rows = [...matrix.tBodies[0].rows];
const cellsOf = row => [...row.cells].slice(1);
const words = new Map(rows.map(row => [row, [row.cells[0], ...cellsOf(row).map(cell => cell.lastElementChild.content)]
    .map(node => node.textContent).join(" ").toLowerCase()]));
let current = null;

// The whole matrix is one stop of the Tab key.
function makeCurrent(button) {
    if (current) current.tabIndex = -1;
    current = button;
    if (current) current.tabIndex = 0;
}

function applyFilters() {
    const [area, level, status] = ["area", "level", "status"].map(id => byId(id).value);
    const terms = byId("search").value.toLowerCase().split(/\s+/);
    for (const row of rows)
        row.hidden = !((!area || row.dataset.area === area) && (!level || row.dataset.level === level) &&
            (!status || cellsOf(row).some(cell => cell.dataset.status === status)) &&
            (!byId("differs").checked || "differs" in row.dataset) &&
            terms.every(term => words.get(row).includes(term)));
    const shown = rows.filter(row => !row.hidden);
    byId("shown").value = `${shown.length} of ${rows.length} rules`;
    makeCurrent(shown[0]?.querySelector("button"));
}

byId("filters").addEventListener("input", applyFilters);
byId("filters").addEventListener("submit", event => event.preventDefault());

matrix.addEventListener("keydown", event => {
    const cell = event.target.closest("td");
    const step = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}[event.key];
    if (!cell || !step || event.altKey) return;
    event.preventDefault();
    const shown = rows.filter(row => !row.hidden);
    const next = shown[shown.indexOf(cell.parentNode) + step[0]]?.cells[cell.cellIndex + step[1]];
    const button = next?.querySelector("button");
    if (!button) return;
    makeCurrent(button);
    button.focus();
});

matrix.addEventListener("click", event => {
    const cell = event.target.closest("td");
    if (!cell) return;
    makeCurrent(cell.firstChild);
    const library = matrix.tHead.rows[0].cells[cell.cellIndex].textContent;
    byId("about").textContent = `${cell.parentNode.querySelector("code").textContent} on ${library}: ${cell.dataset.status}`;
    byId("findings").replaceChildren(cell.lastElementChild.content.cloneNode(true));
    byId("evidence").showModal();
});

addEventListener("beforeprint", () => document.querySelectorAll("main details").forEach(it => it.open = true));

// A link can name filters: report.html?level=must&status=broken&differs
for (const [name, value] of new URLSearchParams(location.search)) {
    const control = byId("filters").elements.namedItem(name);
    if (control) control.type === "checkbox" ? control.checked = true : control.value = value;
}
applyFilters();
)js";

} // namespace mpitcheck::html
