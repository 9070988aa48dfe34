SELECT
    a.site, a.article_id, a.url, a.page, a.title, i."text", a.category, a.author, a.published_at, a.access,
    i.teaser, i.tags, i.persons, i.organizations, i.locations, i.viewpoints, i.voices,
    a.imported, a.visits, a.reportable, a.category_from_url
FROM article_facts AS a
LEFT JOIN imported_articles AS i ON i.site = a.site AND i.article_id = a.article_id
