import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score as ami

from newstrail_analytics.segments.paper.paper_fit import fit_paper
from tests.analytics.segments.paper.planted import planted


def test_planted_groups_pass_the_papers_test():
    visits, truth = planted(600)
    fit = fit_paper(visits.assign(site="news.example", week_of_month=np.arange(600) % 4 + 1))
    assert (fit.verdict, fit.fitted_visits) == ("clusterable", 600)
    assert "week_of_month" in fit.columns and "site" not in fit.columns
    assert ami(truth, fit.predict(visits.assign(week_of_month=5))) > 0.9


def test_noise_is_split_but_fails_the_papers_test():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 4)), columns=list("abcd"))
    fit = fit_paper(noise)
    assert fit.verdict == "weakly_clusterable"
    assert fit.predict(noise).max() > 0


@pytest.mark.parametrize("visits", [planted(29)[0], pd.DataFrame({"device": ["mobile"] * 50})])
def test_visits_that_are_too_few_or_all_alike_are_one_segment(visits):
    fit = fit_paper(visits)
    assert (fit.verdict, fit.hopkins) == ("too_few", None)
    assert fit.predict(visits).tolist() == [0] * len(visits)


def test_umap_is_not_imported_before_a_fit():
    script = "import sys, newstrail.cli, newstrail.study; sys.exit('umap' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
