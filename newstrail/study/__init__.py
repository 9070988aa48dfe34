"""The paper's comparison of embeddings and approaches, over months and samples."""

from newstrail.study.plan import Design
from newstrail.study.stored import stored_visits
from newstrail.study.study_runner import run_study

__all__ = ["Design", "run_study", "stored_visits"]
