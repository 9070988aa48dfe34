// Switches between the packed analyses, draws their charts, and saves their tables.
const { shown, choices, packed, chartConfig } = JSON.parse(document.getElementById("contents").textContent);
const main = document.querySelector("main");
const switches = [...document.querySelectorAll(".switches select")];
const firstPage = main.innerHTML;
let current = choices.find((choice) => choice.key === shown);
let charts = [];

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function show(choice) {
  current = choice;
  const page = choice.key === shown ? firstPage : await unpack(packed[choice.key]);
  if (current !== choice) return;
  main.innerHTML = page;
  document.title = `${main.querySelector(".title").dataset.title} · Newstrail`;
  history.replaceState(null, "", `?${new URLSearchParams({ view: choice.key })}${location.hash}`);
  await draw();
}

async function draw() {
  fillSwitches();
  for (const chart of charts) chart.then(({ finalize }) => finalize());
  // `ast` interprets Vega's expressions, since the page's security policy forbids eval.
  const options = { config: chartConfig, ast: true, renderer: "svg", actions: false, defaultStyle: false };
  charts = [...main.querySelectorAll(".chart")].map((holder) =>
    vegaEmbed(holder.firstChild, JSON.parse(holder.dataset.spec), { ...options, tooltip: { disableDefaultStyle: true } }),
  );
  await Promise.all(charts);
}

/** The choices that agree with the current one on every switch before this. */
function within(place) {
  return choices.filter((choice) => switches.slice(0, place).every(({ name }) => choice[name] === current[name]));
}

function fillSwitches() {
  switches.forEach((select, place) => {
    const values = [...new Set(within(place).map((choice) => choice[select.name]))];
    select.replaceChildren(...values.map((value) => new Option(value, value, false, value === current[select.name])));
    select.hidden = new Set(choices.map((choice) => choice[select.name])).size < 2;
  });
}

switches.forEach((select, place) =>
  select.addEventListener("change", () => {
    const likeness = (choice) => 2 * (choice.period === current.period) + (choice.source === current.source);
    const matches = within(place).filter((choice) => choice[select.name] === select.value);
    show(matches.reduce((best, choice) => (likeness(choice) > likeness(best) ? choice : best)));
  }),
);

function csvField(cell) {
  if ("value" in cell.dataset) return cell.dataset.value;
  // A leading apostrophe keeps a spreadsheet from running text as a formula, whichever separator it splits on.
  const text = cell.textContent.trim().replace(/(^|[;\t\r\n])(?=[\s"]*[=+\-@])/g, "$1'");
  return `"${text.replaceAll('"', '""')}"`;
}

function download(holder) {
  const lines = [...holder.querySelectorAll("tr")].map((row) => `${[...row.cells].map(csvField)}\r\n`);
  const link = document.createElement("a");
  // The byte-order mark tells Excel that the file is UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  link.download = `${`${current.key} ${holder.dataset.title}`.toLowerCase().replace(/[^\w.]+/g, "-")}.csv`;
  link.click();
}

main.addEventListener("click", ({ target }) => {
  const holder = target.closest(".table");
  if (target.dataset.action === "download") download(holder);
  if (target.dataset.action === "unfold") {
    for (const row of holder.querySelectorAll("tr[hidden]")) row.hidden = false;
    target.remove();
  }
});

const wanted = choices.find((choice) => choice.key === new URLSearchParams(location.search).get("view"));
wanted ? show(wanted) : draw();
