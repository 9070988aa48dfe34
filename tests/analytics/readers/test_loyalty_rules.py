from datetime import date, timedelta

from newstrail_analytics.readers.loyalty_rules import tier_rules, watched_days

JUNE = date(2026, 6, 1), date(2026, 6, 30)


def rules(*stretches, strays=()):
    busy = [date.fromisoformat(first) + timedelta(n) for first, days in stretches for n in range(days)]
    readers = dict.fromkeys(busy, 1000) | dict.fromkeys(map(date.fromisoformat, strays), 2)
    return tier_rules(watched_days(readers, JUNE[1]), *JUNE)


def test_two_weeks_of_data_call_nobody_new_or_lapsing_and_ask_fewer_days():
    found = rules(("2026-06-01", 14), strays=["2026-01-05", "2026-06-29"])
    assert (found.as_of, found.new_from, found.quiet_from) == (date(2026, 6, 14), None, None)
    assert (found.regular_days, found.loyal_days) == (2, 7)


def test_an_outage_is_no_part_of_a_readers_silence():
    assert rules(("2026-03-01", 122)).quiet_from == date(2026, 6, 17)
    assert rules(("2026-03-01", 107), ("2026-06-28", 3)).quiet_from == date(2026, 6, 5)


def test_after_a_long_pause_the_data_begins_anew():
    assert rules(("2025-01-01", 200), ("2026-05-20", 42)).new_from == date(2026, 6, 19)
