"""Where readers come from: channel, then source name, then its hosts.

A host stands for its subdomains too, and the longest match wins. `name.*` is `name` under any top-level or
country domain, `host/folder` only that folder, and `app:` an Android package with those below it.
"""

SOURCES: dict[str, dict[str, str]] = {
    "search": {
        "google": "google.* app:com.google.android.googlequicksearchbox",
        "bing": "bing.com app:com.microsoft.bing",
        "yahoo": "search.yahoo.* yahoo.*",
        "duckduckgo": "duckduckgo.com duck.com app:com.duckduckgo",
        "yandex": "yandex.* ya.ru app:ru.yandex.searchplugin",
        "baidu": "baidu.com",
        "naver": "naver.com",
        "daum": "daum.net",
        "ecosia": "ecosia.org app:com.ecosia",
        "qwant": "qwant.com",
        "brave": "search.brave.com",
        "startpage": "startpage.com ixquick.com",
        "kagi": "kagi.com",
        "mojeek": "mojeek.*",
        "seznam": "seznam.cz",
        "sogou": "sogou.com",
        "360": "so.com",
        "shenma": "sm.cn",
        "coccoc": "coccoc.com",
        "ask": "ask.com",
        "aol": "search.aol.* aolsearch.com",
        "mail.ru": "go.mail.ru",
        "rambler": "nova.rambler.ru",
        "lycos": "lycos.*",
        "dogpile": "dogpile.com",
        "swisscows": "swisscows.*",
        "metager": "metager.*",
        "lilo": "lilo.org",
        "yep": "yep.com",
        "yaani": "yaani.com.tr",
    },
    "social": {
        "facebook": "facebook.com fb.com fb.me fb.watch app:com.facebook",
        "messenger": "messenger.com m.me app:com.facebook.orca",
        "workplace": "workplace.com",
        "instagram": "instagram.com ig.me app:com.instagram",
        "threads": "threads.net threads.com app:com.instagram.barcelona",
        "twitter": "twitter.com x.com t.co app:com.twitter",
        "bluesky": "bsky.app bsky.social app:xyz.blueskyweb",
        "mastodon": "mastodon.* mstdn.* mas.to fosstodon.org hachyderm.io app:org.joinmastodon",
        "linkedin": "linkedin.com lnkd.in app:com.linkedin",
        "reddit": "reddit.com redd.it app:com.reddit",
        "youtube": "youtube.com youtu.be app:com.google.android.youtube",
        "tiktok": "tiktok.com app:com.zhiliaoapp.musically app:com.ss.android.ugc.trill",
        "pinterest": "pinterest.* pin.it app:com.pinterest",
        "snapchat": "snapchat.com app:com.snapchat",
        "whatsapp": "whatsapp.com wa.me l.wl.co app:com.whatsapp",
        "telegram": "telegram.org telegram.me t.me app:org.telegram",
        "discord": "discord.com discordapp.com discord.gg app:com.discord",
        "slack": "slack.com slack-redir.net app:com.slack",
        "teams": "teams.microsoft.com teams.live.com teams.cdn.office.net app:com.microsoft.teams",
        "skype": "skype.com",
        "viber": "viber.com app:com.viber",
        "line": "line.me app:jp.naver.line",
        "kakao": "kakao.com app:com.kakao",
        "wechat": "weixin.qq.com wechat.com app:com.tencent.mm",
        "weibo": "weibo.com weibo.cn t.cn",
        "zhihu": "zhihu.com",
        "douban": "douban.com",
        "douyin": "douyin.com",
        "xiaohongshu": "xiaohongshu.com",
        "bilibili": "bilibili.com",
        "vk": "vk.com vk.ru vk.cc vkontakte.ru app:com.vkontakte",
        "odnoklassniki": "ok.ru odnoklassniki.ru",
        "tumblr": "tumblr.com t.umblr.com app:com.tumblr",
        "quora": "quora.com app:com.quora",
        "hacker news": "news.ycombinator.com",
        "lobsters": "lobste.rs",
        "lemmy": "lemmy.*",
        "slashdot": "slashdot.org",
        "digg": "digg.com",
        "stumbleupon": "stumbleupon.com",
        "delicious": "delicious.com del.icio.us",
        "google+": "plus.google.com plus.url.google.com",
        "myspace": "myspace.com",
        "livejournal": "livejournal.com",
        "flickr": "flickr.com",
        "vimeo": "vimeo.com",
        "twitch": "twitch.tv",
        "nextdoor": "nextdoor.* app:com.nextdoor",
        "xing": "xing.com",
        "disqus": "disqus.com disq.us",
        "truth social": "truthsocial.com",
        "eksi sozluk": "eksisozluk.com",
        "meneame": "meneame.net",
        "wykop": "wykop.pl",
        "hatena": "b.hatena.ne.jp",
        # Shorteners and link pages that exist for posting on social networks.
        "buffer": "buff.ly",
        "hootsuite": "ow.ly hootsuite.com",
        "dlvr.it": "dlvr.it",
        "socialflow": "trib.al",
        "linktree": "linktr.ee",
    },
    "email": {
        "gmail": "mail.google.com inbox.google.com gmail.com app:com.google.android.gm",
        "outlook": "outlook.* outlook.live.com mail.live.com outlook.office.com outlook.office365.com"
        " outlook.cloud.microsoft hotmail.* app:com.microsoft.office.outlook",
        "yahoo mail": "mail.yahoo.* app:com.yahoo.mobile.client.android.mail",
        "proton mail": "mail.proton.me protonmail.* app:ch.protonmail",
        "icloud": "icloud.com",
        "gmx": "gmx.* deref-gmx.* app:de.gmx",
        "web.de": "web.de deref-web.de app:de.web.mobile.android.mail",
        "mail.com": "mail.com",
        "mail.ru mail": "e.mail.ru touch.mail.ru click.mail.ru app:ru.mail.mailapp",
        "yandex mail": "mail.yandex.* app:ru.yandex.mail",
        "fastmail": "fastmail.* app:com.fastmail",
        "tuta": "tuta.com tutanota.com",
        "hey": "app.hey.com",
        "posteo": "posteo.de",
        "bluewin": "bluewin.ch",
        "samsung email": "app:com.samsung.android.email",
        "mailchimp": "list-manage.com mailchi.mp campaign-archive.com",
        "sendgrid": "sendgrid.net",
        "campaign monitor": "createsend.com",
        "constant contact": "rs6.net",
    },
    "ai": {
        "chatgpt": "chatgpt.com openai.com app:com.openai",
        "claude": "claude.ai claude.com app:com.anthropic",
        "gemini": "gemini.google.com bard.google.com aistudio.google.com app:com.google.android.apps.bard",
        "notebooklm": "notebooklm.google.com",
        "copilot": "copilot.microsoft.com copilot.com copilot.cloud.microsoft bing.com/chat"
        " app:com.microsoft.copilot",
        "perplexity": "perplexity.ai app:ai.perplexity",
        "grok": "grok.com x.ai app:ai.x.grok",
        "meta ai": "meta.ai",
        "deepseek": "deepseek.com app:com.deepseek",
        "mistral": "mistral.ai",
        "qwen": "qwen.ai",
        "kimi": "kimi.com",
        "doubao": "doubao.com",
        "character.ai": "character.ai",
        "duck.ai": "duck.ai",
        "poe": "poe.com",
        "pi": "pi.ai",
        "phind": "phind.com",
        "you.com": "you.com",
    },
    "paid": {
        "google ads": "googleadservices.com googlesyndication.com doubleclick.net 2mdn.net"
        " syndicatedsearch.goog adsensecustomsearchads.com imasdk.googleapis.com google.*/aclk",
        "microsoft ads": "bing.com/aclick bing.com/aclk adnxs.com",
        "amazon ads": "amazon-adsystem.com",
        "yandex ads": "yabs.yandex.* an.yandex.* adfox.ru",
        "taboola": "taboola.com",
        "outbrain": "outbrain.com zemanta.com",
        "criteo": "criteo.*",
        "revcontent": "revcontent.com",
        "mgid": "mgid.com",
        "teads": "teads.*",
        "adform": "adform.net",
        "adroll": "adroll.com",
        "the trade desk": "adsrvr.org",
        "magnite": "rubiconproject.com",
        "pubmatic": "pubmatic.com",
        "openx": "openx.net",
        "equativ": "smartadserver.com",
        "flashtalking": "flashtalking.com",
        "sizmek": "serving-sys.com",
    },
    # Aggregators, feed readers, general shorteners, and the other services of search companies.
    "referral": {
        "google news": "news.google.* news.url.google.com app:com.google.android.apps.magazines",
        "google discover": "discover.google.* googleapis.com/auth",
        "google translate": "translate.google.* translate.goog",
        "google docs": "docs.google.com drive.google.com keep.google.com calendar.google.com",
        "google sites": "sites.google.com",
        "google groups": "groups.google.*",
        "google classroom": "classroom.google.com",
        "google code": "code.google.com",
        "yahoo news": "news.yahoo.* finance.yahoo.* sports.yahoo.*",
        "naver news": "news.naver.com",
        "naver blog": "blog.naver.com cafe.naver.com",
        "dzen": "dzen.ru zen.yandex.* news.yandex.*",
        "apple news": "apple.news",
        "msn": "msn.com",
        "flipboard": "flipboard.com flip.it app:flipboard",
        "smartnews": "smartnews.com app:jp.gocro.smartnews",
        "newsbreak": "newsbreak.com newsbreakapp.com app:com.particlenews",
        "newsnow": "newsnow.*",
        "upday": "upday.com app:de.axelspringer.yana",
        "bundle": "bundle.app",
        "ground news": "ground.news",
        "drudge report": "drudgereport.com",
        "techmeme": "techmeme.com",
        "feedly": "feedly.com app:com.devhd.feedly",
        "inoreader": "inoreader.com",
        "newsblur": "newsblur.com",
        "pocket": "getpocket.com",
        "wikipedia": "wikipedia.org app:org.wikipedia",
        "bitly": "bit.ly bitly.com j.mp",
        "tinyurl": "tinyurl.com",
        "rebrandly": "rebrand.ly",
    },
}

# Google's app names the search page after its package when it shows results, and nothing for its feed.
GOOGLE_APP = "com.google.android.googlequicksearchbox"

# A reader comes back from these after signing in or paying, and was not sent by them.
NO_SOURCES = (
    "accounts.google.* accounts.youtube.com myaccount.google.com pay.google.com payments.google.com"
    " appleid.apple.com idmsa.apple.com login.microsoftonline.com login.live.com login.yahoo.com"
    " facebook.com/dialog auth0.com okta.com onelogin.com amazoncognito.com b2clogin.com gigya.com netid.de"
    " tinypass.com piano.io poool.fr memberful.com paypal.* stripe.com adyen.com adyenpayments.com klarna.com"
    " sofort.com mollie.com braintreegateway.com worldpay.com checkout.com gocardless.com chargebee.com"
    " recurly.com zuora.com paddle.com pay.amazon.* payments.amazon.* ideal.nl vipps.no mobilepay.*"
    " saferpay.com datatrans.com payone.com redsys.es iyzipay.com iyzico.com paytr.com payu.* razorpay.com"
    " cardinalcommerce.com arcot.com trustly.com app:com.paypal"
)
NO_SOURCE_HABIT = r"log[io]n|signin|sso|o?auth|idp|accounts?|checkout|pay(ments?)?|3ds\w*|3dsecure|acs\d*"
"""The first label of such a host, if it is not in the table."""

# For hosts that are not in the table: patterns for a word of a subdomain, and for the path's first folder.
HOST_HABITS = {
    "email": r"(web|e|light|hot|fast)?mail(er|box|business)?\d*|webmail\w*|messagerie\w*|deref|owa|zimbra"
    r"|roundcube|correo|courriel|posta|poczta|pochta|eposta|newsletters?",
    "search": r"(?!research)\w{0,8}search(assist|es)?\d*|searx\w*|suche|recherche|busca(r|dor)?"
    r"|ricerca|szukaj|zoeken|arama",
    "paid": r"ads|adserver|adclick|adservice|pagead\d*",
    "social": r"mastodon|mstdn|social|lemmy",
}
PATH_HABITS = {"email": r"(web)?mail|owa|roundcube|zimbra", "search": r"(web)?search(\.\w+)?"}

MEDIUMS = {
    "paid": r"cp[cmva]|ppc|paid.*|.*[-_ ](paid|ads?)|ads?|display|banner|retargeting"
    r"|sponsored.*|advertis.*|sem|sl",
    "email": r".*(e[-_ ]?mail|newsletter).*|mail(ing)?|nl|edm",
    "social": r"(organic[-_ ]?)?social.*|sm",
    "search": r"organic|search|seo",
    "ai": r"ai|llm|chatbot",
}

# What other products call a channel, beyond the mediums above, and what they write for nothing.
CHANNEL_NAMES = {
    "search": r"(organic[-_ ]?)?search([-_ ]engines?)?",
    "referral": r"referr(als?|ers?)|links?|external|websites?|affiliates?",
    "direct": r"direct.*|typed.*",
    "ai": r"ai[-_ ].*",
}
NOT_GIVEN = ("none", "not set", "unknown", "unassigned", "unk", "null", "n/a", "-")

# Spellings of `utm_source` other than a source's name or host.
SOURCE_NICKNAMES = {
    "fb": "facebook",
    "ig": "instagram",
    "x": "twitter",
    "tw": "twitter",
    "yt": "youtube",
    "bsky": "bluesky",
    "hn": "hacker news",
    "openai": "chatgpt",
    "adwords": "google ads",
}

# Meta's apps add their click ids to every outgoing link, paid or not.
CLICK_IDS = {
    "gclid": ("paid", "google ads"),
    "gbraid": ("paid", "google ads"),
    "wbraid": ("paid", "google ads"),
    "dclid": ("paid", "google ads"),
    "msclkid": ("paid", "microsoft ads"),
    "yclid": ("paid", "yandex ads"),
    "ttclid": ("paid", "tiktok"),
    "twclid": ("paid", "twitter"),
    "li_fat_id": ("paid", "linkedin"),
    "mc_cid": ("email", "mailchimp"),
    "fbclid": ("social", "facebook"),
    "igshid": ("social", "instagram"),
}
