"""How often the checks are right, on populations whose truth is known.

    python -m tests.studies.detection [STUDY ...] [--first-seed 1000] [--scale 1] [--only TEXT]

Seeds below 1000 were used to tune the checks, so figures are reported from 1000 up.
"""

import argparse
import time

from threadpoolctl import threadpool_limits

from tests.studies import detection_fitted, detection_given, detection_limits
from tests.studies.detection_runs import Runs

STUDIES = {
    "found": detection_given.study_found,
    "sound-scores": detection_given.study_sound_scores,
    "case-mix": detection_given.study_case_mix,
    "more-rows": detection_given.study_more_rows,
    "noise": detection_given.study_noise,
    "limits": detection_limits.study_limits,
    "defects": detection_fitted.study_defects,
    "sound-models": detection_fitted.study_sound_models,
    "presets": detection_fitted.study_presets,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=", ".join(STUDIES))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of runs")
    parser.add_argument("--only", default="", help="run the cases whose name holds this")
    options = parser.parse_args()
    runs = Runs(options.first_seed, options.scale, options.only)
    for study in [STUDIES[name] for name in options.studies or STUDIES]:
        with threadpool_limits(1):
            study(runs)
        print(f"{time.process_time():.0f} CPU seconds so far", flush=True)


if __name__ == "__main__":
    main()
