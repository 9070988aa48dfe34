// What a site's subdomains share, which only cookies can hold. What is not stored lasts as long as the page.

const VISIT_IDLE_MS = 18e5;
const LASTING_MS = 34e9; // just under the 400 days that browsers allow

// The collector puts its sites in place of SITES, the longest first.
const ownSite = SITES.find((host) => ("." + location.hostname).endsWith("." + host)) || "";
const cookieStart = (name) => `newstrail.${name}.${ownSite}=`;
const originStorage = safely(() => localStorage)() || {};
const unstored = {};

const readCookie = safely((name) =>
  fromJson(decodeURIComponent(document.cookie.split(cookieStart(name))[1].split(";")[0])),
);

// Says whether the browser took it; without a value, deletes it. Browsers refuse a public suffix such as
// `localhost` as the domain, so one more label is tried then.
const writeCookie = safely((name, value, lifetime = VISIT_IDLE_MS) => {
  const text = cookieStart(name) + encodeURIComponent(toJson(value));
  const labels = location.hostname.split(".");
  return labels.some((label, index) => {
    const domain = labels.slice(-1 - index).join(".");
    if (!domain.endsWith(ownSite)) return;
    document.cookie = `${text};domain=${domain};path=/;samesite=lax;max-age=${value ? lifetime / 1e3 : 0}`;
    return document.cookie.includes(text);
  });
});

const recall = (name) => unstored[name] || readCookie(name);
const rememberForLong = (name, value) => (unstored[name] = !writeCookie(name, value, LASTING_MS) && value);

// Renews the lasting cookies, and takes over the consent that release 0.1 kept for one subdomain.
// An opt-out stays in both places, since Safari ends a script's cookies after a week.
for (const name of ["consent", "off"]) {
  const value = recall(name) || fromJson(originStorage["newstrail." + name]);
  if (value) rememberForLong(name, value);
}
delete originStorage["newstrail.consent"];
delete originStorage["newstrail.visit"];
