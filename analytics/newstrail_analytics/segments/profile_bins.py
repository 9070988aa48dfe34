"""The bins in which a segment's profile shows numbers. They are fixed, so that periods compare."""

PROFILE_BINS: dict[str, dict[int, str]] = {
    "hour": {hour: f"{hour}:00 to {hour + 3}:00" for hour in range(0, 24, 3)},
    "depth": {
        0: "No article",
        1: "1 article",
        2: "2 articles",
        3: "3 or 4 articles",
        5: "5 articles or more",
    },
    "article_age_hours": {
        0: "Under 3 hours",
        3: "3 to 6 hours",
        6: "6 to 12 hours",
        12: "12 to 24 hours",
        24: "1 to 7 days",
        168: "Over a week",
    },
    "content_success": {0: "Low", 34: "Middling", 67: "High"},
}
"""By column and lower end, a bin's words. Results store the lower end."""
