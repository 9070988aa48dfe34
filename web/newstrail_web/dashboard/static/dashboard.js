// Keeps the page's live parts fresh, and follows an analysis.
const REFRESH_MS = 5000;
const PROGRESS_MS = 500;
const form = document.querySelector("form");
const trouble = document.getElementById("trouble");
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

async function ask(url, options) {
  const response = await fetch(url, options).catch(() => null);
  if (!response) throw new Error("The dashboard is not answering, so these figures may be old.");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function refresh() {
  try {
    const fresh = new DOMParser().parseFromString(await (await ask(location.href)).text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const update = fresh.getElementById(part.id);
      // An unchanged part is left alone, so that it keeps the focus and any selected text.
      if (!part.isEqualNode(update)) part.replaceWith(update);
    }
    trouble.hidden = true;
  } catch (error) {
    Object.assign(trouble, { textContent: error.message, hidden: false });
  }
}

function tell({ state, message, share = 0 }) {
  form.querySelector("button").disabled = state === "running";
  Object.assign(document.querySelector("progress"), { hidden: state !== "running", value: share });
  Object.assign(document.getElementById("message"), { textContent: message, className: state });
}

async function follow(options) {
  try {
    let progress = await (await ask("analysis", options)).json();
    if (progress.state !== "running" && !options) return;
    while (progress.state === "running") {
      tell(progress);
      await pause(PROGRESS_MS);
      progress = await (await ask("analysis")).json();
    }
    await refresh();
    tell(progress);
  } catch (error) {
    tell({ state: "failed", message: error.message });
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  follow({
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Newstrail": "analyze" },
    body: JSON.stringify({ site: document.getElementById("now").dataset.site, period: form.period.value }),
  });
});

follow();
while (true) {
  await pause(REFRESH_MS);
  if (!document.hidden) await refresh();
}
