"""Recommenders, backtests of them on past traffic, and experiments between them."""
