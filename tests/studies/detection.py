"""How often a planted defect is found, and how often a sound audit raises an alarm.

    python -m tests.studies.detection [--first-seed 1000] [--planted 100] [--sound 300]

Seeds below 1000 were used to tune the checks, so figures are reported from 1000 up.
"""

import argparse
import time
import zlib
from collections import Counter

import numpy as np
from threadpoolctl import threadpool_limits

import reportgen
from tests.studies.detection_defects import DEFECTS, sound

SOUND_FOLDS = 3


def audit(make, seed):
    """The traits of one generated audit, and its results."""
    world = make(np.random.default_rng([zlib.crc32(make.__name__.encode()), seed]))
    table, settings = world.arguments(seed)
    if make is sound and world.model:
        settings["folds"] = SOUND_FOLDS
    with threadpool_limits(1):
        return world.traits | {"test rows": world.test_rows}, reportgen.audit(table, **settings)


def alarms(results):
    return {finding.id for finding in results.findings if finding.severity != "note"}


def study_defect(make, seeds, verbose):
    found = 0
    for seed in seeds:
        traits, results = audit(make, seed)
        found += make.__name__ in alarms(results)
        if verbose and make.__name__ not in alarms(results):
            print(f"  missed, seed {seed}: {traits}")
    print(f"{make.__name__:16} found in {found} of {len(seeds)}", flush=True)


def study_sound(seeds, verbose):
    alarmed, raised, ran = 0, Counter(), Counter()
    for seed in seeds:
        traits, results = audit(sound, seed)
        alarmed += bool(alarms(results))
        raised.update(alarms(results))
        ran.update(check.id for check in results.checks if check.status != "not_run")
        if verbose and alarms(results):
            print(f"  {sorted(alarms(results))}, seed {seed}: {traits}")
    print(f"{'sound':16} alarms in {alarmed} of {len(seeds)}")
    for name, times in ran.items():
        print(f"  {name:18} ran {times}, alarms {raised[name]}", flush=True)


def main():
    names = [make.__name__ for make in DEFECTS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--planted", type=int, default=100, help="audits per defect")
    parser.add_argument("--sound", type=int, default=300, help="audits without a defect")
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="DEFECT")
    parser.add_argument("--verbose", action="store_true", help="list each miss and false alarm")
    options = parser.parse_args()
    first = options.first_seed
    if options.sound:
        study_sound(range(first, first + options.sound), options.verbose)
    for make in DEFECTS:
        if options.planted and make.__name__ in options.only:
            study_defect(make, range(first, first + options.planted), options.verbose)
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
