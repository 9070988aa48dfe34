"""The stages of an analysis, in the order in which they run."""

from newstrail.job.stages import (
    attribution_stage,
    audiences_stage,
    diversity_stage,
    entities_stage,
    experiments_stage,
    fragmentation_stage,
    history_stage,
    journeys_stage,
    loyalty_stage,
    quality_stage,
    readership_stage,
    scorecards_stage,
    segments_stage,
    stories_stage,
    traffic_stage,
)

STAGES = (
    entities_stage.STAGE,
    traffic_stage.STAGE,
    segments_stage.STAGE,
    history_stage.STAGE,
    stories_stage.STAGE,
    readership_stage.STAGE,
    audiences_stage.STAGE,
    loyalty_stage.STAGE,
    journeys_stage.STAGE,
    attribution_stage.STAGE,
    scorecards_stage.STAGE,
    fragmentation_stage.STAGE,
    diversity_stage.STAGE,
    experiments_stage.STAGE,
    quality_stage.STAGE,
)
