"""Imports articles from tables, saved pages, MongoDB, WordPress and feeds."""

from newstrail_importers.articles.article_import import ArticleImport, import_articles

__all__ = ["ArticleImport", "import_articles"]
