// The visit, and what consent does to it. Any tab may hear the reader's answer, so each keeps looking.

const untilConsent = script.dataset.untilConsent; // "no-storage"; anything else means "no-sending"
const waitsToSend = untilConsent && untilConsent != "no-storage";
const homePage = location.origin + "/";
let granted = recall("consent");
let refused;

const mayStore = () => granted || !(untilConsent || refused);
const readerId = () => (!navigator.globalPrivacyControl && granted?.id) || undefined;
const optedOut = () => recall("off") || originStorage["newstrail.off"];
const isLive = (visit) => clock() - visit?.time < VISIT_IDLE_MS;
const keepVisit = (visit) => (unstored.visit = !(mayStore() && writeCookie("visit", visit)) && visit);

// The tags of Google, Matomo and Piano.
const campaignTag = (name) =>
  ["utm_", "mtm_", "pk_", "at_"]
    .map((prefix) => new URLSearchParams(location.search).get(prefix + name))
    .find((value) => value);
let arrival = {
  referrer: document.referrer.split("?")[0],
  campaign: {
    source: campaignTag("source"),
    medium: campaignTag("medium"),
    name: campaignTag("campaign"),
    click_id: location.search.match(/[?&]([a-z]+clid|.braid|li_fat_id|mc_cid|igshid)=/)?.[1],
  },
};

const continueVisit = () => {
  let visit = recall("visit");
  if (!isLive(visit)) visit = { visit_id: newId(), began: clock(), ...arrival };
  visit.time = clock();
  keepVisit(visit);
  // A visit that begins later, on a page left open, did not come from that page's referrer.
  arrival = { referrer: homePage, campaign: {} };
  return visit;
};

// Until consent, each tab had a visit of its own. They become one, with the source of the earliest.
const joinVisits = () => {
  const own = unstored.visit;
  const shared = readCookie("visit");
  const ownId = own?.visit_id;
  // Only events that were never sent can change their visit.
  if (waitsToSend && isLive(own) && isLive(shared)) own.visit_id = shared.visit_id;
  keepVisit(!isLive(shared) || (isLive(own) && own.began < shared.began) ? own : shared);
  requeue((text) => text.replace(ownId, own?.visit_id));
  sendWithin(0);
};

// Nothing that follows may link to what went before, not even through the view's id.
const forgetVisit = () => {
  writeCookie("visit");
  writeCookie("goal");
  keepVisit();
  queuedKeys().map(dequeue);
  earlierViews = {};
  if (currentView) currentView.view_id = newId();
};

const noticeConsent = () => {
  const before = granted;
  granted = recall("consent");
  if (granted && !before) joinVisits();
  if (before && !granted) {
    refused = true;
    forgetVisit();
  }
};

const answerConsent = (given, id) => {
  const visit = recall("visit");
  rememberForLong(
    "consent",
    given && { id: navigator.globalPrivacyControl ? "" : id || readerId() || newId() },
  );
  refused = !given;
  // A withdrawal ends the visit. A first refusal only moves it out of storage.
  if (refused && !granted) {
    writeCookie("visit");
    writeCookie("goal");
    keepVisit(visit);
    requeue((text) => text);
  }
  noticeConsent();
};
