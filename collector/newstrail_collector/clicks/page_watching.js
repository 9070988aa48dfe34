// Watches the page, and takes its calls.

let lastTick = clock();

// A hidden page, such as a prerendered one, counts nothing until it is shown.
const look = safely((navigated) => {
  noticeConsent();
  if (document.hidden || document.readyState == "loading") return;
  noticeAddress(navigated);
  if (draft) awaitTags();
  // An article may have no tags, or a framework may have drawn it anew.
  if (!draft && viewPath != "/" && !viewHeading?.offsetHeight) viewHeading = findHeading();
  if (!draft || viewHeading) measureDepth();
  all(WIDGET)
    .filter(inSight)
    .map((root) => noticeList(root));
  return true;
});

const tick = safely(() => {
  setTimeout(tick, TICK_MS);
  // A busy page delays its timers, and a sleeping machine stops them.
  const elapsed = Math.max(Math.min(clock() - lastTick, INPUT_IDLE_MS), 0);
  lastTick = clock();
  const isDue = clock() >= sendAt;
  if (look() && document.hasFocus() && clock() - lastInput <= INPUT_IDLE_MS)
    engagedMs += Math.min(elapsed, clock() - viewBegan);
  // Time that is worth a row travels with a request that goes anyway, which puts off the next.
  if (engagedMs >= (isDue ? INPUT_IDLE_MS : REPORT_MS)) reportEngagement();
  if (isDue) sendBatch();
});

for (const name of ["pushState", "replaceState"]) {
  const original = history[name];
  history[name] = (...values) => {
    original.apply(history, values);
    if (viewPath) look(name == "pushState");
  };
}
on("popstate", () => look(true));
on("pointerdown pointermove keydown", () => (lastInput = clock()));
on("scroll", ({ target }) => {
  if (target == document || (isTall(target) && target.scrollTop)) lastInput = clock();
});
on("visibilitychange pagehide", ({ type }) => {
  lastTick = clock();
  if (type != "pagehide" && look()) return;
  noticeConsent();
  if (draft) awaitTags();
  if (viewPath) closeView();
  sendBatch();
});
on("pageshow", ({ persisted }) => persisted && (viewPath = ""));

const named = (type) => (name, properties) => {
  look();
  record(type, { name, properties });
};
const commands = {
  goal: named("goal"),
  event: named("custom"),
  status: (value) => (readerStatus = value),
  consent: answerConsent,
  reader: (callback) => {
    callback?.(readerId());
    return readerId();
  },
  optOut: (off = true) => {
    rememberForLong("off", off);
    delete originStorage["newstrail.off"];
    if (off) {
      answerConsent(false);
      forgetVisit();
      originStorage["newstrail.off"] = true;
    }
  },
};
window.newstrail = safely((name, ...values) => {
  noticeConsent();
  return commands[name](...values);
});
newstrail.ready = true;
stub?.q?.map((values) => newstrail(...values));
setTimeout(tick);
