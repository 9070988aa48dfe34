-- A wrk script: batches of distinct page views, from 5,000 addresses and 200 browsers.
-- Its arguments are the batch length, the number of articles, and whether each link has its own fbclid.

local EVENT = '{"id":"e%d","type":"pageview","time":%d,"visit_id":"v%d","view_id":"w%d",'
  .. '"url":"https://news.example/%s/derby-ends-level-%d%s","referrer":"%s","article":{"id":"a-%d",'
  .. '"title":"Derby %d ends level after a late goal","category":"Sports","author":"Sports desk",'
  .. '"published_at":"%s"}}'
local AGENT = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
  .. "Chrome/140.0.%d.0 Mobile Safari/537.36"
local REFERRERS = { "https://t.co/", "https://www.google.com/", "https://news.example/", "" }
local SECTIONS = { "sports", "world/europe", "local", "2026/12/31/politics", "culture" }
local sent, batch_length, articles, has_click_ids = 0, 1, 1, false

function init(args)
  batch_length, articles, has_click_ids = tonumber(args[1]), tonumber(args[2]), args[3] == "True"
end

function request()
  local now, events = os.time() * 1000, {}
  for index = 1, batch_length do
    sent = sent + 1
    local visit, article = math.floor(sent / 4), math.random(articles)
    local query = has_click_ids and ("?fbclid=IwZXh0bgNhZW0CMTEAAR2xQ7mP2k3J9%d_aem_b81nQ0zT"):format(sent) or ""
    local referrer = has_click_ids and "https://l.facebook.com/" or REFERRERS[visit % 4 + 1]
    local published = os.date("!%Y-%m-%dT%H:%M:%SZ", 1798750800 - 600 * article)
    local section = SECTIONS[article % 5 + 1]
    events[index] = EVENT:format(sent, now, visit, sent, section, article, query, referrer, article, article, published)
  end
  local reader = math.random(5000)
  local headers = {
    ["Content-Type"] = "application/json", -- FastAPI parses nothing else
    ["User-Agent"] = AGENT:format(reader % 200),
    ["X-Forwarded-For"] = ("198.18.%d.%d"):format(math.floor(reader / 250), reader % 250),
  }
  return wrk.format("POST", nil, headers, ('{"sent_at":%d,"events":[%s]}'):format(now, table.concat(events, ",")))
end

function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration, latency:percentile(99), errors.status + errors.timeout + errors.read)
end
