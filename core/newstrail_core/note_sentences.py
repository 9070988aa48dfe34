"""The sentence for each note's code. Codes are stored in results, so none is ever renamed or removed."""

SENTENCES = {
    "no_article_content": (
        "No article has a title, a text or tags: add them with `newstrail import articles`."
    ),
    "no_article_words": "No article has a title or a text: add them with `newstrail import articles`.",
    "model_unavailable": "{cause}",
    "no_widely_read_article": "No article was read by {fewest} people or more, the fewest that are reported.",
    "no_readers_to_compare": (
        "No two readers opened or were recommended articles within a few hours of each other."
    ),
    "no_impressions": (
        "No recommendations were tracked: mark up a widget so that clicks.js reports its impressions."
    ),
    "no_known_articles": (
        "Too little is known of the articles: import them with `newstrail import articles`."
    ),
}
